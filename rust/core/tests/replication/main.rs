//! A server and its clients in memory, with a network between them that loses and reorders.

mod agreement;
mod peer;
mod session;
mod tree;
mod wire;
