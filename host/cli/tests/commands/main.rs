//! The commands as a user runs them: the built binary against simulated nodes on real sockets.

mod can_remove;
mod capacity;
mod demo;
mod deploy;
mod files;
mod inspect;
mod record;
mod replay;
mod status;
mod support;
mod tables;
mod terminal;
mod usage;
mod wait;
