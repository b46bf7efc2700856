//! Runs the binary on generated prints.

mod common;

/// The tests, by subject.
mod commands {
    mod damage;
    mod enrolment;
    mod evaluation;
    mod fixture;
    mod formats;
    mod gallery;
    mod identity;
    mod inputs;
    mod markup;
    mod outputs;
    mod report;
    mod search;
    mod shards;
    mod synthesis;
}
