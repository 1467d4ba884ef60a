//! One node's state, and what a deploy does to it.

use std::{collections::BTreeMap, mem};

/// The version that a new [`Model`] runs.
pub const FIRST_VERSION: &str = "5d41402abc4b2a76";
/// The worker that a new [`Model`] runs.
pub const WORKER: &str = "chat";

/// How many cells celld moves at once by default.
const SWAP_LIMIT: usize = 128;
/// How many retired generations stay listed under `deployment.draining`.
const RETIRED_LIMIT: usize = 2;

/// Which celld a node runs, and so which members its response has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    /// The fork that celld-operator runs. Only it has `shutdown`, with an identity and a schema.
    Fork,
    /// Stock celld from 0.4.1 on.
    Stock,
    /// Stock celld 0.3, which has no `deployment` and no `node_load` either.
    Legacy,
}

/// How busy a node says it is. The default is idle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Load {
    /// It sheds cells under memory pressure.
    pub pressured: bool,
    /// It has no memory headroom.
    pub low_memory: bool,
    /// It is shutting down, and closes each connection after the response.
    pub draining: bool,
    /// Its rebalancer is paused.
    pub rebalance_paused: bool,
    /// Requests that wait for capacity.
    pub capacity_waiting: u64,
    /// Requests that wait for a cell to activate.
    pub activation_waiting: u64,
    /// Cells being restored from the bucket.
    pub restoring: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Release {
    pub(crate) worker: String,
    pub(crate) version: String,
}

/// One celld node as a plain value. Its accessors are the truth that a verdict can be checked against.
///
/// ```
/// let mut node = celld_state_sim::Model::new(7).with_cells(1000);
/// node.deploy("v2");
/// node.swap_cells(990);
/// assert_eq!((node.version(), node.pending()), ("v2", 10));
/// assert!(node.body(1_790_000_000_000).len() > 220_000);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Model {
    /// Which celld it runs; the fork by default.
    pub runtime: Runtime,
    /// The fork's `shutdown.schema_version`; 1 by default.
    pub shutdown_schema: u64,
    /// How busy it is.
    pub load: Load,
    /// How far its clock is ahead of the time that [`body`](Self::body) is given.
    pub clock_skew_ms: i64,
    /// While set, it keeps serving what it has whatever is deployed, and shows no sign of that.
    pub fails_to_adopt: bool,
    /// Cells in motion. Each deploy and swap sets it anew; celld also shows a few now and then with no deploy.
    pub swapping: usize,
    pub(crate) seed: u64,
    pub(crate) running: Release,
    pub(crate) generation: u64,
    /// The generation that each resident cell runs.
    pub(crate) cells: Vec<u64>,
    /// Earlier generations with their versions, oldest first.
    pub(crate) retired: Vec<(u64, String)>,
    /// The version of each co-hosted Worker, as it was at the last boot or adoption.
    pub(crate) loaded: BTreeMap<String, String>,
    /// The version in the bucket of each Worker that the primary binds.
    bound: BTreeMap<String, String>,
    restarts: u64,
    pointer: Release,
    previous_pointer: Release,
}

impl Model {
    /// An idle node without cells, on [`FIRST_VERSION`].
    ///
    /// The seed gives its identity and its cell ids: two models with one seed look like one process seen twice.
    pub fn new(seed: u64) -> Self {
        let release = Release { worker: WORKER.into(), version: FIRST_VERSION.into() };
        Self {
            runtime: Runtime::Fork,
            shutdown_schema: 1,
            load: Load::default(),
            clock_skew_ms: 0,
            fails_to_adopt: false,
            swapping: 0,
            seed,
            running: release.clone(),
            generation: 1,
            cells: Vec::new(),
            retired: Vec::new(),
            loaded: BTreeMap::new(),
            bound: BTreeMap::new(),
            restarts: 0,
            pointer: release.clone(),
            previous_pointer: release,
        }
    }

    /// The same node with this many resident cells, none of them pending.
    #[must_use]
    pub fn with_cells(self, cells: usize) -> Self {
        Self { cells: vec![self.generation; cells], ..self }
    }

    /// The same node as if it had booted on this version, which may be any text.
    #[must_use]
    pub fn with_version(self, version: &str) -> Self {
        let release = Release { worker: self.running.worker.clone(), version: version.into() };
        Self {
            running: release.clone(),
            pointer: release.clone(),
            previous_pointer: release,
            ..self
        }
    }

    /// The same node at this local generation, with no cell pending.
    #[must_use]
    pub fn with_generation(self, generation: u64) -> Self {
        Self { generation, cells: vec![generation; self.cells.len()], ..self }
    }

    /// The same node on another celld.
    #[must_use]
    pub fn with_runtime(self, runtime: Runtime) -> Self {
        Self { runtime, ..self }
    }

    /// The same node as if it had booted with this Worker co-hosted, at this version.
    #[must_use]
    pub fn with_co_hosted(mut self, worker: &str, version: &str) -> Self {
        self.deploy_co_hosted(worker, version);
        self.loaded = self.bound.clone();
        self
    }

    /// Deploys a Worker that the primary binds, and then the unchanged primary. The pointer ends up
    /// as it was, so the node keeps what it has until it next adopts, [reloads](Self::reload) or restarts.
    pub fn deploy_co_hosted(&mut self, worker: &str, version: &str) {
        self.bound.insert(worker.into(), version.into());
    }

    /// Points the deployment at a version, which the node then [adopts](Self::adopt).
    pub fn deploy(&mut self, version: &str) {
        self.deploy_worker(&self.pointer.worker.clone(), version);
    }

    /// Like [`deploy`](Self::deploy), under the prefix `deploy/<worker>/<version>`.
    pub fn deploy_worker(&mut self, worker: &str, version: &str) {
        let release = Release { worker: worker.into(), version: version.into() };
        if release != self.pointer {
            self.previous_pointer = mem::replace(&mut self.pointer, release);
        }
        self.adopt();
    }

    /// Points the deployment back to where it was before it last moved.
    pub fn roll_back(&mut self) {
        mem::swap(&mut self.pointer, &mut self.previous_pointer);
        self.adopt();
    }

    /// Takes up what was last deployed, unless it runs that already or [fails to](Self::fails_to_adopt).
    /// The generation rises, which leaves every resident cell pending.
    pub fn adopt(&mut self) {
        if self.running != self.pointer {
            self.reload();
        }
    }

    /// What `POST /reload` does: it adopts even a pointer that hasn't moved, unless it [fails to](Self::fails_to_adopt).
    pub fn reload(&mut self) {
        if self.fails_to_adopt {
            return;
        }
        self.loaded = self.bound.clone();
        let old = mem::replace(&mut self.running, self.pointer.clone());
        if self.retired.len() == RETIRED_LIMIT {
            self.retired.remove(0);
        }
        self.retired.push((self.generation, old.version));
        self.generation += 1;
        self.swap_cells(0);
    }

    /// Moves up to `count` pending cells to the running version, and sets the next ones in motion.
    pub fn swap_cells(&mut self, count: usize) {
        let current = self.generation;
        self.cells
            .iter_mut()
            .filter(|cell| **cell < current)
            .take(count)
            .for_each(|cell| *cell = current);
        self.swapping = self.pending().min(SWAP_LIMIT);
    }

    /// Moves every pending cell.
    pub fn settle(&mut self) {
        self.swap_cells(usize::MAX);
    }

    /// Becomes a new process: another identity, generation 1, and no cell pending.
    pub fn restart(&mut self) {
        self.adopt();
        self.loaded = self.bound.clone();
        self.restarts += 1;
        self.generation = 1;
        self.cells.fill(1);
        self.retired.clear();
        self.swapping = 0;
    }

    /// The version that it runs.
    pub fn version(&self) -> &str {
        &self.running.version
    }

    /// The version of a co-hosted Worker that it runs, which `/state` doesn't show.
    pub fn co_hosted_version(&self, worker: &str) -> Option<&str> {
        self.loaded.get(worker).map(String::as_str)
    }

    /// `deploy/<worker>/<version>`.
    pub fn prefix(&self) -> String {
        format!("deploy/{}/{}", self.running.worker, self.running.version)
    }

    /// Its local generation: 1 at boot, and one more for each adoption.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// How many cells are resident.
    pub fn cells(&self) -> usize {
        self.cells.len()
    }

    /// How many resident cells still run an earlier generation.
    pub fn pending(&self) -> usize {
        self.cells.iter().filter(|cell| **cell < self.generation).count()
    }

    /// Whether no cell is pending or swapping.
    pub fn is_settled(&self) -> bool {
        self.pending() == 0 && self.swapping == 0
    }

    /// Whether it could take on another member's cells.
    pub fn has_room(&self) -> bool {
        let Load { pressured, low_memory, draining, capacity_waiting, activation_waiting, .. } =
            self.load;
        !pressured && !low_memory && !draining && capacity_waiting == 0 && activation_waiting == 0
    }

    /// The identity of this process, which only the fork reports.
    pub fn runtime_generation(&self) -> String {
        let mut rng = fastrand::Rng::with_seed(self.seed);
        let boot = fastrand::Rng::with_seed(self.restarts).u64(..);
        [(); 4].map(|()| format!("{:016x}", rng.u64(..) ^ boot)).concat()
    }
}
