//! What all the calls of this process may hold at once: memory for bodies, and descriptors.
//!
//! Calls take turns in the order of asking. One that has had no answer holds no memory, so hung
//! members keep nobody waiting for it.

use std::{
    error::Error,
    io, iter, mem,
    ops::Deref,
    sync::{Arc, Mutex, MutexGuard, Weak},
    time::Duration,
};

use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::{Instant, sleep},
};

/// Room for the largest body allowed, and half as much again.
const BYTES: usize = celld_state::MAX_BYTES_CEILING / 2 * 3;
/// Buffers come in multiples of this, so that one member's usually fits the next.
const GRAIN: usize = 32 << 10;
/// How often a call asks again for a descriptor that the system refused it.
const RETRY: Duration = Duration::from_millis(10);

pub(crate) struct Budget {
    bytes: Semaphore,
    buffers: Mutex<Buffers>,
    descriptors: Semaphore,
    last_opened: Mutex<Instant>,
}

/// A new buffer for each body would cost more in page faults than the decoding does.
#[derive(Default)]
struct Buffers {
    spare: Vec<Vec<u8>>,
    /// The capacity of those that are spare and of those in use.
    capacity: usize,
}

/// Memory for one body, which goes back to the budget when dropped.
pub(crate) struct Buffer<'a> {
    bytes: Vec<u8>,
    budget: &'a Budget,
    _share: SemaphorePermit<'a>,
}

impl Budget {
    /// The one that every poll under way shares. Its memory is freed when the last of them ends.
    pub(crate) fn shared() -> Arc<Self> {
        static SHARED: Mutex<Weak<Budget>> = Mutex::new(Weak::new());
        let mut shared = lock(&SHARED);
        shared.upgrade().unwrap_or_else(|| {
            let budget = Arc::new(Self {
                bytes: Semaphore::new(BYTES),
                buffers: Mutex::default(),
                // The other half is for listeners, their clients and the API server.
                descriptors: Semaphore::new(descriptor_limit().div_ceil(2)),
                last_opened: Mutex::new(Instant::now()),
            });
            *shared = Arc::downgrade(&budget);
            budget
        })
    }

    /// Waits for the right to hold one descriptor.
    pub(crate) async fn descriptor(&self) -> SemaphorePermit<'_> {
        self.descriptors.acquire().await.expect("the semaphore is never closed")
    }

    /// Waits for room for a body of `length` bytes, which is within the ceiling on bodies.
    pub(crate) async fn buffer(&self, length: usize) -> Buffer<'_> {
        let size = length.next_multiple_of(GRAIN);
        let share = self.bytes.acquire_many(size.try_into().expect("bodies have a ceiling")).await;
        let _share = share.expect("the semaphore is never closed");
        Buffer { bytes: lock(&self.buffers).take(size), budget: self, _share }
    }

    /// Notes that a call got its descriptor.
    pub(crate) fn opened(&self) {
        *lock(&self.last_opened) = Instant::now();
    }

    /// Pauses a call that the system has refused a descriptor `since` then, and tells whether to ask
    /// again. It gives up once no call at all has got one for `patience`.
    pub(crate) async fn may_retry(&self, since: Instant, patience: Duration) -> bool {
        sleep(RETRY).await;
        since.max(*lock(&self.last_opened)).elapsed() < patience
    }
}

impl Buffers {
    fn take(&mut self, size: usize) -> Vec<u8> {
        let mut buffer = self.spare.pop().unwrap_or_default();
        self.capacity -= buffer.capacity();
        while self.capacity + size > BYTES
            && let Some(surplus) = self.spare.pop()
        {
            self.capacity -= surplus.capacity();
        }
        buffer.clear();
        buffer.shrink_to(size);
        buffer.reserve_exact(size);
        self.capacity += buffer.capacity();
        buffer
    }
}

impl Buffer<'_> {
    /// Appends `data`, for which the buffer was given room.
    pub(crate) fn push(&mut self, data: &[u8]) {
        debug_assert!(data.len() <= self.bytes.capacity() - self.bytes.len());
        self.bytes.extend_from_slice(data);
    }
}

impl Deref for Buffer<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Drop for Buffer<'_> {
    fn drop(&mut self) {
        lock(&self.budget.buffers).spare.push(mem::take(&mut self.bytes));
    }
}

/// Whether `error` comes from the process or the system having run out of descriptors.
pub(crate) fn lacks_descriptors(error: &(dyn Error + 'static)) -> bool {
    iter::successors(Some(error), |&error| error.source())
        .filter_map(|error| error.downcast_ref::<io::Error>()?.raw_os_error())
        .any(|code| NO_DESCRIPTORS.contains(&code))
}

#[cfg(unix)]
const NO_DESCRIPTORS: &[i32] = &[libc::EMFILE, libc::ENFILE];
#[cfg(not(unix))]
const NO_DESCRIPTORS: &[i32] = &[];

fn descriptor_limit() -> usize {
    const PLENTY: usize = 1 << 20;
    #[cfg(unix)]
    if let Ok(limit) = rlimit::Resource::NOFILE.get_soft() {
        return usize::try_from(limit).unwrap_or(PLENTY).clamp(1, PLENTY);
    }
    PLENTY
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics under this lock")
}
