//! The built binary, run as people and clients run it, with real git and a scratch home folder.

mod cache;
mod cases;
mod commit_filter;
mod docs;
mod doctor;
mod evidence;
mod graphs;
mod hook;
mod install;
mod layers;
mod log;
mod recovery;
mod sandbox;
mod self_protection;
