//! Naming and reaching a fleet. `tests/reach/run` installs the tools that the ignored tests need.

mod bucket;
mod limits;
mod names;
mod one_line;
mod slow_link;
mod ssh;
mod support;
