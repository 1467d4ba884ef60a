//! What the soak tests share: nodes that misbehave at random, and a server's footprint over time.

use std::{
    env, fs,
    time::{Duration, Instant},
};

use celld_state_sim::{Fault, Node};

/// When a soak that starts now ends, by `CELLD_STATE_SOAK_SECONDS`.
pub fn end() -> Instant {
    let seconds = env::var("CELLD_STATE_SOAK_SECONDS").expect("set CELLD_STATE_SOAK_SECONDS");
    Instant::now() + Duration::from_secs(seconds.parse().expect("a number of seconds"))
}

/// Gives the node some fault one time in four, and otherwise mends it.
pub fn disturb(node: &Node) {
    let faults = [
        Fault::Refuse,
        Fault::Hang,
        Fault::HangUp,
        Fault::Trickle,
        Fault::Endless,
        Fault::ShortBody,
        Fault::Recovering,
        Fault::ActorStopped,
        Fault::PadTo((1 << 20) + 1),
        Fault::Body(b"<html>".to_vec()),
    ];
    match fastrand::choice(faults).filter(|_| fastrand::u8(..4) == 0) {
        Some(fault) => node.set_fault(fault),
        None => node.clear_fault(),
    }
}

/// A process's resident memory.
pub fn resident_kib(pid: u32) -> usize {
    status_kib(pid, "VmRSS:")
}

/// The most resident memory that a process has ever had.
pub fn peak_mib(pid: u32) -> usize {
    status_kib(pid, "VmHWM:") >> 10
}

fn status_kib(pid: u32, field: &str) -> usize {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    status.split(field).nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap()
}

/// Samples of a process's resident KiB and open descriptors.
#[derive(Default)]
pub struct Footprint {
    resident: Vec<usize>,
    descriptors: Vec<usize>,
}

impl Footprint {
    /// Takes one more sample.
    pub fn sample(&mut self, pid: u32) {
        self.resident.push(resident_kib(pid));
        self.descriptors.push(fs::read_dir(format!("/proc/{pid}/fd")).unwrap().count());
    }

    /// Holds the last quarter of the samples to the second. The first is warm-up.
    pub fn assert_flat(&self) {
        let quarter = self.resident.len() / 4;
        let mean = |samples: &[usize]| samples.iter().sum::<usize>() / samples.len();
        let resident = Vec::from_iter(self.resident.chunks_exact(quarter).map(mean));
        // Bursts open connections that stay pooled for a while. Only a leak raises the fewest.
        let fewest = |samples: &[usize]| *samples.iter().min().unwrap();
        let descriptors = Vec::from_iter(self.descriptors.chunks_exact(quarter).map(fewest));
        println!(
            "each quarter: mean resident KiB {resident:?}, fewest descriptors {descriptors:?}"
        );
        assert!(resident[3] <= resident[1] + resident[1] / 10);
        assert!(descriptors[3] <= descriptors[1] + 10);
    }
}
