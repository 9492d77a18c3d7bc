//! The built binary, run as people and clients run it, with real git and a scratch home folder.

mod cache;
mod cases;
mod clients;
mod commit_filter;
mod docs;
mod doctor;
mod evidence;
mod faults;
mod gates;
mod graphs;
mod history;
mod hook;
mod install;
mod layers;
mod log;
mod looping;
mod model_judge;
mod packaging;
mod recovery;
mod reflect;
mod sandbox;
mod saved_files;
mod self_protection;
mod stop;
mod stop_failure;
mod transcript;
