//! ridgepair as a C library, shaped after the calls of NIST's ELFT interface. The header is
//! `include/ridgepair.h`, and `examples/search.c` shows a search.
//!
//! Every pointer must be null or valid for what its type says, and text is NUL-terminated UTF-8.
//! A result is written only with `RP_STATUS_OK`. Objects may be shared between threads until they
//! are freed.

// A C interface is made of raw pointers, and one contract, given above, covers all its calls.
#![allow(unsafe_code, clippy::missing_safety_doc)]

mod candidates;
mod engine;
mod gallery;
mod image;
mod pointers;
mod status;
mod template;
mod threads;
