//! The raw responses of members whose details are open. A poll keeps no other body.

use std::{
    collections::HashMap,
    mem,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use celld_state_host::Client;

/// More than this, and the member that was asked for longest ago gives way.
const MAX_MEMBERS: usize = 8;
/// An open page asks every second.
const INTEREST_LASTS: Duration = Duration::from_secs(5);

#[derive(Clone, Default)]
pub(super) struct Responses(Arc<Mutex<Kept>>);

/// Both by the member's UID.
#[derive(Default)]
struct Kept {
    wanted: Vec<(String, Instant)>,
    bodies: HashMap<String, Vec<u8>>,
}

impl Responses {
    fn lock(&self) -> MutexGuard<'_, Kept> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps this member's responses for the next few seconds.
    pub(super) fn want(&self, member: &str) {
        let wanted = &mut self.lock().wanted;
        wanted.retain(|(other, _)| other != member);
        wanted.truncate(MAX_MEMBERS - 1);
        wanted.insert(0, (member.into(), Instant::now()));
    }

    /// A client that leaves the wanted responses here.
    pub(super) fn tap(&self, client: Client) -> Client {
        let this = self.clone();
        client.with_tap(move |target, body| {
            let mut kept = this.lock();
            let mut wanted = kept.wanted.iter();
            if wanted.any(|(uid, asked)| *uid == target.uid && asked.elapsed() < INTEREST_LASTS)
                && kept.bodies.len() < MAX_MEMBERS
            {
                kept.bodies.insert(target.uid.clone(), body.into());
            }
        })
    }

    /// Those of the poll that has just ended.
    pub(super) fn take(&self) -> HashMap<String, Vec<u8>> {
        mem::take(&mut self.lock().bodies)
    }
}
