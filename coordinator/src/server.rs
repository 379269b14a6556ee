//! Puts the hub on the network, behind TLS and tokens.

use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use knightwork_proto::wire::jobs_server::JobsServer;
use knightwork_proto::wire::relay_server::RelayServer;
use knightwork_proto::wire::work_server::WorkServer;
use knightwork_proto::{Access, KEEPALIVE, KEEPALIVE_TIMEOUT, MAX_MESSAGE};
use knightwork_store::{Bucket, Location, Store};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::runtime::{Builder, Runtime};
use tonic::service::interceptor::InterceptedService;
use tonic::transport::ServerTlsConfig;
use tonic::transport::server::{Router, TcpIncoming};

use crate::address::{DEFAULT_PORT, port_of, with_port};
use crate::credentials::Role;
use crate::ledger::Settings;
use crate::services::Services;
use crate::{ACCESS_FILE, Credentials, Error, HttpOptions, Hub};

/// How to run a coordinator.
#[derive(Clone, Debug, Default)]
pub struct ServerOptions {
    /// Where it keeps its ledger and credentials, and writes the access files.
    pub state: PathBuf,
    /// `host:port`. By default all interfaces.
    pub listen: Option<String>,
    /// The `host` or `host:port` by which others reach it. By default, what it listens on or this machine's name.
    pub advertise: Option<String>,
    /// A store that workers reach by themselves. By default, blocks go through the coordinator.
    pub store: Option<Location>,
    /// Where to find credentials that were made ahead of time. By default, in `state`.
    pub credentials: Option<PathBuf>,
    /// Where to serve the status page and metrics, if anywhere.
    pub http: Option<HttpOptions>,
}

/// A coordinator that serves until it is dropped.
pub struct Server {
    /// Its ledger.
    pub hub: Arc<Hub>,
    /// Its blocks.
    pub store: Arc<Store>,
    /// The address in its access files.
    pub address: String,
    runtime: Option<Runtime>,
}

impl Server {
    /// Restores the state, starts to listen, and then writes the access files.
    pub fn start(options: &ServerOptions) -> Result<Self, Error> {
        allow_many_connections();
        let (ledger, journal) = Hub::load(Settings::CLUSTER, Some(&options.state))?;
        let credentials = match &options.credentials {
            Some(directory) => Credentials::load(directory)?,
            None => Credentials::load_or_create(&options.state)?,
        };
        let advertise = options.advertise.as_ref().or(credentials.advertise.as_ref());
        let (listener, bound) = listen(options, advertise)?;
        let address = match advertise {
            Some(advertise) => with_port(advertise, bound.port())?,
            None if bound.ip().is_unspecified() => {
                with_port(&rustix::system::uname().nodename().to_string_lossy(), bound.port())?
            }
            None => bound.to_string(),
        };

        let own = Location::Directory(options.state.join("blocks"));
        let bucket = Arc::new(Bucket::create(options.store.as_ref().unwrap_or(&own))?);
        let store = Arc::new(Store::new(bucket.clone()));
        let shared = options.store.as_ref().map(ToString::to_string).unwrap_or_default();
        let hub = Hub::start(ledger, journal, Arc::clone(&store), shared);
        let mut server = Self { hub: Arc::clone(&hub), store, address, runtime: None };
        let keeper = Arc::clone(&hub);
        std::thread::spawn(move || keeper.keep_answers());

        let cannot_listen = |source| Error::Listen { address: bound.to_string(), source };
        let threads = std::thread::available_parallelism().map_or(1, |threads| threads.get().min(8));
        let runtime = Builder::new_multi_thread().worker_threads(threads).enable_all().build();
        let runtime = server.runtime.insert(runtime.map_err(cannot_listen)?);
        let inside = runtime.enter();
        let listener =
            listener.set_nonblocking(true).and_then(|()| tokio::net::TcpListener::from_std(listener));
        let incoming = TcpIncoming::from(listener.map_err(cannot_listen)?).with_nodelay(Some(true));
        crate::http::start(options, &hub, &credentials)?;
        runtime.spawn(router(Services::new(hub, bucket), &credentials)?.serve_with_incoming(incoming));
        drop(inside);
        credentials.write_access(&options.state, &server.address)?;
        Ok(server)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.hub.close();
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

/// Raises the limit on open files as far as it goes, since the usual one is less than a large cluster needs.
pub fn allow_many_connections() {
    let limit = getrlimit(Resource::Nofile);
    let _ = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit });
}

fn router(services: Services, credentials: &Credentials) -> Result<Router, Error> {
    let door = |role| {
        let credentials = Arc::new(credentials.clone());
        move |request| credentials.admit(role, request)
    };
    let services = Arc::new(services);
    let work = WorkServer::from_arc(Arc::clone(&services)).max_decoding_message_size(MAX_MESSAGE);
    let relay = RelayServer::from_arc(Arc::clone(&services)).max_decoding_message_size(MAX_MESSAGE);
    let jobs = JobsServer::from_arc(services).max_decoding_message_size(MAX_MESSAGE);
    let (_, health) = tonic_health::server::health_reporter();
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(knightwork_proto::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let built_in = "the descriptors are made with the build";
    Ok(tonic::transport::Server::builder()
        .tls_config(ServerTlsConfig::new().identity(credentials.identity()).timeout(KEEPALIVE_TIMEOUT))
        .map_err(|_| Error::Tls("the key or the certificate in the credentials is not valid".into()))?
        .http2_keepalive_interval(Some(KEEPALIVE))
        .http2_keepalive_timeout(Some(KEEPALIVE_TIMEOUT))
        // Uploads that wait their turn must not use up the window that heartbeats share with them.
        .initial_connection_window_size(Some(1 << 30))
        .initial_stream_window_size(Some(1 << 20))
        .max_concurrent_streams(None)
        .max_frame_size(Some(1 << 20))
        .add_service(InterceptedService::new(work, door(Role::Worker)))
        .add_service(InterceptedService::new(relay, door(Role::Worker)))
        .add_service(InterceptedService::new(health, door(Role::Worker)))
        .add_service(InterceptedService::new(reflection().build_v1().expect(built_in), door(Role::Worker)))
        .add_service(InterceptedService::new(
            reflection().build_v1alpha().expect(built_in),
            door(Role::Worker),
        ))
        .add_service(InterceptedService::new(jobs, door(Role::Operator))))
}

fn listen(options: &ServerOptions, advertise: Option<&String>) -> Result<(TcpListener, SocketAddr), Error> {
    let bind = |address: String| {
        let bound = TcpListener::bind(&address).and_then(|listener| {
            // A whole cluster connects at once after a restart.
            rustix::net::listen(&listener, 4096)?;
            Ok((listener.local_addr()?, listener))
        });
        bound
            .map(|(address, listener)| (listener, address))
            .map_err(|source| Error::Listen { address, source })
    };
    let promised = advertise.and_then(|address| port_of(address));
    let last = || port_of(&Access::load(&options.state.join(ACCESS_FILE)).ok()?.address);
    let port = promised.or_else(last).unwrap_or(DEFAULT_PORT);
    match &options.listen {
        Some(address) => bind(with_port(address, port)?),
        None if promised.is_some() => bind(format!("0.0.0.0:{port}")),
        None => bind(format!("0.0.0.0:{port}")).or_else(|_| bind("0.0.0.0:0".into())),
    }
}
