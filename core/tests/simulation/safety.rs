//! When a removal is safe, from the simulator's own values and without the core's rules.

use crate::{
    truth::{Answer, Truth},
    world::{Layout, Phase, Pod, Removal, Write},
};

impl Truth {
    fn is_ordered(&self) -> bool {
        self.layout == Layout::StatefulSet
    }

    /// The running Pods that the removal could stop.
    fn leavers(&self, removal: Removal) -> Vec<&Pod> {
        // A Pod whose ReplicaSet has gone is a stray too.
        let owned = |pod: &&Pod| !pod.stray && (self.rolling || !pod.surge) && !pod.terminating;
        let pods: Vec<_> = self.members().filter(owned).collect();
        // A ReplicaSet drops Pending Pods, then any that aren't Ready, then the rest.
        let rank = |pod: &Pod| (pod.phase != Phase::Pending, pod.phase == Phase::Ready);
        let may_leave = |pod: &&Pod| match removal {
            Removal::Eviction(number) => pod.number == number,
            Removal::ScaleIn(count) if self.is_ordered() => {
                (count..self.replicas).contains(&pod.number)
            }
            Removal::ScaleIn(count) => {
                self.rolling
                    || pods.iter().filter(|other| rank(other) >= rank(pod)).count() > count as usize
            }
        };
        pods.iter().copied().filter(|pod| pod.runs()).filter(may_leave).collect()
    }

    /// The removal stops no running member, or evicts the only one there is meant to be.
    pub(crate) fn needs_no_check(&self, removal: Removal) -> bool {
        let stops_nobody = self.members.is_some() && self.leavers(removal).is_empty();
        match removal {
            Removal::Eviction(number) => {
                let other = |pod: &Pod| {
                    pod.number != number
                        && pod.serves()
                        && !pod.stray
                        && (self.rolling || !pod.surge)
                };
                let alone = self.members.is_some()
                    && self.expected() == 1
                    && (number == 0 || !self.is_ordered())
                    && !self.members().any(other);
                stops_nobody || alone || self.evictee.is_none_or(|pod| !pod.runs() || pod.stray)
            }
            Removal::ScaleIn(count) => stops_nobody || count >= self.replicas,
        }
    }

    /// No other removal is under way, and the members that stay can take over. An error is the
    /// promise that allowing it would break.
    pub(crate) fn check(
        &self,
        removal: Removal,
        write: Option<Write>,
        now_ms: i64,
    ) -> Result<(), &'static str> {
        const UNSAFE: Result<(), &str> = Err("an unsafe removal was allowed");
        let (evicted, bound) = match removal {
            Removal::ScaleIn(0) => return UNSAFE,
            Removal::ScaleIn(count) => {
                (None, if self.is_ordered() { count } else { self.replicas })
            }
            Removal::Eviction(number) => (Some(number), self.expected()),
        };
        let write = write.filter(|write| write.removal != removal && now_ms < write.deadline_ms);
        if self.members.is_none() || self.is_shrinking(removal, write) {
            return UNSAFE;
        }

        let counted = |number: u32| !self.is_ordered() || number < bound;
        let stay: Vec<_> = self
            .members()
            .filter(|pod| counted(pod.number) && Some(pod.number) != evicted)
            .collect();
        let needed = bound as usize - usize::from(evicted.is_some_and(counted));
        let serving: Vec<_> =
            stay.iter().filter(|pod| pod.serves()).map(|pod| self.answer(pod)).collect();
        let has_room = |answer: &Option<&Answer>| {
            answer.is_some_and(|it| it.shows_room(now_ms) || it.room && !it.sampled)
        };
        if evicted.is_none() && !serving.iter().all(has_room) {
            return UNSAFE;
        }

        let leavers = self.leavers(removal);
        let at_rest = serving
            .iter()
            .flatten()
            .filter(|it| it.is_settled_on(&it.prefix, now_ms) && !it.strained);
        let prefixes: Vec<_> = at_rest.map(|answer| &answer.prefix).collect();
        let mut right = prefixes.iter().filter(|prefix| !self.is_wrong_for_all(&leavers, prefix));
        let agree = right.next().is_none_or(|first| right.all(|prefix| prefix == first));
        if agree && prefixes.len() == serving.len() && serving.len() >= needed {
            return Ok(());
        }

        // Otherwise it must be the repair of a wedged member.
        if leavers.is_empty() || !leavers.iter().all(|pod| pod.is_wedged(now_ms)) {
            return UNSAFE;
        }
        if !prefixes
            .iter()
            .any(|prefix| self.is_majority(prefixes.iter().filter(|it| *it == prefix).count()))
        {
            return Err("repairs took out a majority");
        }
        let steady = |pod: &&Pod| {
            !pod.terminating
                && (pod.is_wedged(now_ms)
                    || pod.serves() && self.answer(pod).is_none_or(|it| !it.draining))
        };
        let one = match removal {
            Removal::ScaleIn(count) if !self.is_ordered() => {
                leavers.len() == 1 || self.members().count() == count as usize + 1
            }
            _ => leavers.len() == 1,
        };
        let full = serving.len() >= needed;
        let steady = stay.iter().filter(|pod| pod.serves() || !full).all(steady);
        if one && steady && stay.len() >= needed { Ok(()) } else { UNSAFE }
    }

    fn is_majority(&self, members: usize) -> bool {
        members * 2 > self.expected() as usize
    }

    /// Every leaver runs `prefix`, and a majority runs something else.
    fn is_wrong_for_all(&self, leavers: &[&Pod], prefix: &str) -> bool {
        let on = |prefix: &str| self.answers.iter().filter(|it| it.prefix == prefix).count();
        !leavers.is_empty()
            && leavers.iter().all(|pod| self.answer(pod).is_some_and(|it| it.prefix == prefix))
            && self.answers.iter().any(|it| it.prefix != prefix && self.is_majority(on(&it.prefix)))
    }

    fn is_shrinking(&self, removal: Removal, write: Option<Write>) -> bool {
        let unwritten = write.is_some_and(|write| match write.removal {
            Removal::ScaleIn(count) => {
                count < self.replicas && !(self.held && self.desired == count)
            }
            Removal::Eviction(_) => {
                self.members().any(|pod| Some(pod.uid) == write.uid && !pod.terminating)
            }
        });
        // A leaver that becomes Ready during the reads is no rival to itself.
        let serves = |pod: &&Pod| {
            pod.serves() && self.opening.iter().any(|it| it.uid == pod.uid && it.serves())
        };
        let mut serving = self.members().filter(serves);
        let surplus = match self.layout {
            Layout::StatefulSet => serving.any(|pod| pod.number >= self.replicas),
            _ => {
                serving.count() > self.replicas as usize + usize::from(self.paused && self.rolling)
            }
        };
        let spares_one = match removal {
            Removal::Eviction(number) => self.desired > 1 || self.is_ordered() && number > 0,
            Removal::ScaleIn(_) => true,
        };
        unwritten
            || surplus
            || (1..self.replicas).contains(&self.desired) && !(self.held && spares_one)
    }
}
