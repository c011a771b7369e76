//! Communication between the client and its worker process.
//!
//! The two processes alternate. The client writes a queue of runs to shared memory and sends a request
//! over a socket. The worker writes records to shared memory until the reply area is full or the queue
//! is finished, and then sends one byte. It commits each record separately, so after a crash the client
//! can still read every frame before the one that failed.

pub mod protocol;
pub mod shared_memory;
