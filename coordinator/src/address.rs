//! Addresses as users write them.

use tonic::codegen::http::uri::Authority;

use crate::Error;

/// Where a coordinator listens unless it is told otherwise, or the port is taken.
pub(crate) const DEFAULT_PORT: u16 = 7421;

/// The port that `address` names, if any.
pub(crate) fn port_of(address: &str) -> Option<u16> {
    address.parse::<Authority>().ok()?.port_u16()
}

/// `host:port`, from that or from a host alone.
pub(crate) fn with_port(address: &str, port: u16) -> Result<String, Error> {
    match address.parse::<Authority>() {
        Ok(parsed) if parsed.host() == address => Ok(format!("{address}:{port}")),
        Ok(parsed) if !parsed.host().is_empty() && parsed.port().is_some() && !address.contains('@') => {
            Ok(address.into())
        }
        _ => Err(Error::Address(address.into())),
    }
}
