//! The real binary, run as users run it.

#![allow(clippy::unwrap_used)]

mod cluster;
mod harness;
mod local;
mod manual;
mod observe;
mod queens;
mod shell;
mod tours;
mod trials;
