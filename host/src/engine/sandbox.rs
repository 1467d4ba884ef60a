//! A module under wasmtime: compiled once, and instantiated afresh for each call, so that a trap,
//! a loop or a flood of memory costs that call alone.

use std::{fmt, thread, time::Duration};

use tokio::sync::{Semaphore, SemaphorePermit};
use wasmtime::{
    Config, Enabled, Instance, InstancePre, Linker, PoolingAllocationConfig, ResourceLimiter,
    Store, UpdateDeadline, WasmParams, WasmResults,
};

use super::EngineError;

/// Calls beyond this many wait for a slot.
const SLOTS: u32 = 8;
/// A call takes one more slot for each this much input, which bounds the memory of all calls together.
const BYTES_PER_SLOT: u32 = 1 << 20;
/// A long call hands its thread back to the runtime this often.
const TIME_SLICE: Duration = Duration::from_millis(10);
/// Clearing this much of a slot in place is cheaper than faulting fresh pages in. It stays in
/// memory once a call has used it, which is why there are few slots.
const KEEP_RESIDENT: usize = 16 << 20;
/// What the pool allows a table. The frugal engine has no bound of its own.
const MAX_TABLE_ELEMENTS: usize = 20_000;

/// What one call into the module may cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The cap on an instance's memory. The default, 512 MiB, fits the largest body allowed.
    pub memory_bytes: usize,
    /// How long it may run, not counting its waits for a core. The default is two seconds.
    pub deadline: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self { memory_bytes: 512 << 20, deadline: Duration::from_secs(2) }
    }
}

pub(super) struct Sandbox {
    module: InstancePre<MemoryCap>,
    slots: Semaphore,
    limits: Limits,
}

/// One instance, which lives for one call.
pub(super) struct Guest<'a> {
    instance: Instance,
    store: Store<MemoryCap>,
    // After the store, so that the slot is free by the time that its permit is.
    _slot: SemaphorePermit<'a>,
}

impl Sandbox {
    pub(super) fn new(module: &[u8], limits: Limits) -> wasmtime::Result<Self> {
        let engine = pooled().or_else(|_| frugal())?;
        // The linker is empty, so a module with any import is refused.
        let module =
            Linker::new(&engine).instantiate_pre(&wasmtime::Module::new(&engine, module)?)?;

        let weak = engine.weak();
        thread::Builder::new().name("wasm-epoch".into()).spawn(move || {
            while weak.upgrade().map(|engine| engine.increment_epoch()).is_some() {
                thread::sleep(TIME_SLICE);
            }
        })?;
        Ok(Self { module, slots: Semaphore::new(SLOTS as usize), limits })
    }

    pub(super) async fn instantiate(&self, input_len: u32) -> Result<Guest<'_>, EngineError> {
        let weight = SLOTS.min(1 + input_len / BYTES_PER_SLOT);
        let slot = self.slots.acquire_many(weight).await.expect("the semaphore is never closed");
        let mut store =
            Store::new(self.module.module().engine(), MemoryCap(self.limits.memory_bytes));
        store.limiter(|cap| cap);

        // Only the slices in which it ran count, so that a busy machine doesn't fail a sound call.
        let mut left = self.limits.deadline;
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(move |_| {
            left = left.checked_sub(TIME_SLICE).ok_or(EngineError::Deadline)?;
            Ok(UpdateDeadline::YieldCustom(1, Box::pin(tokio::task::yield_now())))
        });
        let instance = self.module.instantiate_async(&mut store).await.map_err(failure)?;
        Ok(Guest { instance, store, _slot: slot })
    }
}

/// The fast engine. It reserves 4 GiB of addresses for each slot, and so checks no bounds.
fn pooled() -> wasmtime::Result<wasmtime::Engine> {
    let mut pool = PoolingAllocationConfig::new();
    pool.total_core_instances(SLOTS)
        .total_memories(SLOTS)
        .total_tables(SLOTS)
        .total_stacks(SLOTS)
        .linear_memory_keep_resident(KEEP_RESIDENT)
        .table_keep_resident(KEEP_RESIDENT)
        .pagemap_scan(Enabled::Auto);
    wasmtime::Engine::new(Config::new().epoch_interruption(true).allocation_strategy(pool))
}

/// For a process that is short of addresses, as under `ulimit -v`. It reserves little more than a
/// call uses, and starts no threads to compile.
fn frugal() -> wasmtime::Result<wasmtime::Engine> {
    wasmtime::Engine::new(
        Config::new()
            .epoch_interruption(true)
            .parallel_compilation(false)
            .memory_reservation(0)
            .memory_reservation_for_growth(4 << 20)
            .memory_guard_size(64 << 10),
    )
}

impl Guest<'_> {
    pub(super) async fn call<P: WasmParams + Sync, R: WasmResults + Sync>(
        &mut self,
        export: &str,
        arguments: P,
    ) -> Result<R, EngineError> {
        let function =
            self.instance.get_typed_func::<P, R>(&mut self.store, export).map_err(failure)?;
        function.call_async(&mut self.store, arguments).await.map_err(failure)
    }

    /// A part of the instance's memory. The address is the module's word, so it is checked.
    pub(super) fn bytes(&mut self, address: u32, len: u32) -> Result<&mut [u8], EngineError> {
        let memory = self.instance.get_memory(&mut self.store, "memory");
        memory
            .and_then(|memory| {
                memory
                    .data_mut(&mut self.store)
                    .get_mut(address as usize..)?
                    .get_mut(..len as usize)
            })
            .ok_or_else(|| EngineError::Trap("it gave an address outside its `memory`".into()))
    }
}

fn failure(error: wasmtime::Error) -> EngineError {
    error.downcast().unwrap_or_else(|error| EngineError::Trap(error.root_cause().to_string()))
}

/// Ends the call at the cap, with an error that says so. A refusal would surface as a bare trap.
struct MemoryCap(usize);

impl ResourceLimiter for MemoryCap {
    fn memory_growing(
        &mut self,
        _: usize,
        desired: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        if desired > self.0 { Err(EngineError::Memory.into()) } else { Ok(true) }
    }

    fn memory_grow_failed(&mut self, error: wasmtime::Error) -> wasmtime::Result<()> {
        Err(error)
    }

    fn table_growing(&mut self, _: usize, to: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        Ok(to <= MAX_TABLE_ELEMENTS)
    }
}

impl fmt::Debug for Sandbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sandbox").field("limits", &self.limits).finish_non_exhaustive()
    }
}
