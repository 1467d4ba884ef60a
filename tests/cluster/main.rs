//! The binary and the chart against a real control plane. `tests/cluster/run` installs one and runs these.

mod manual;
mod scene;

// The commands.
mod access;
mod all_fleets;
mod capacity;
mod dashboard;
mod kubeconfigs;
mod large_fleet;
mod outages;
mod races;
mod tasks;
mod verdicts;

// The webhook.
mod admit;
mod api_faults;
mod chart;
mod evictions;
mod evidence;
mod examples;
mod install;
mod load;
mod loopholes;
mod policy;
mod repairs;
mod stuck;
