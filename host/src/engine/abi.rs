//! The calls of `docs/abi.md`, with the core's types on either side.

use celld_state::{
    CapacityReport, Departure, Evidence, MAX_BYTES_CEILING, Refusal, RemovalReport, Report, State,
    admission::{Facts, Step},
    json::{CallError, parse_answer},
};
use serde::{Serialize, de::DeserializeOwned};
use wasmtime::WasmParams;

use super::{
    EngineError,
    sandbox::{Limits, Sandbox},
};

/// The import-free module that this crate was built with.
pub const MODULE: &[u8] = include_bytes!("../../celld_state.wasm");

const ABI_VERSION: u32 = 1;

#[derive(Debug)]
pub(super) struct Module(Sandbox);

impl Module {
    pub(super) async fn load(module: &[u8], limits: Limits) -> Result<Self, EngineError> {
        let sandbox = Sandbox::new(module, limits)
            .map_err(|error| EngineError::Load(format!("{error:#}")))?;
        let version =
            async { sandbox.instantiate(0).await?.call("celld_abi_version", ()).await }.await;
        match version.map_err(|error| EngineError::Load(error.to_string()))? {
            ABI_VERSION => Ok(Self(sandbox)),
            other => Err(EngineError::AbiVersion(other)),
        }
    }

    pub(super) async fn decode(
        &self,
        body: &[u8],
        max_bytes: usize,
    ) -> Result<Result<State, Refusal>, EngineError> {
        let max_bytes = max_bytes.min(MAX_BYTES_CEILING);
        // One byte past the limit is enough for the module to refuse the body.
        let body = &body[..body.len().min(max_bytes + 1)];
        self.call("celld_decode", [body, &[]], max_bytes as u32).await
    }

    pub(super) async fn convergence(&self, evidence: &Evidence) -> Result<Report, EngineError> {
        Ok(self.call::<_, CallError>("celld_evaluate", [&json(evidence), &[]], ()).await??)
    }

    pub(super) async fn capacity(
        &self,
        evidence: &Evidence,
    ) -> Result<CapacityReport, EngineError> {
        Ok(self.call::<_, CallError>("celld_capacity", [&json(evidence), &[]], ()).await??)
    }

    pub(super) async fn removal(
        &self,
        evidence: &Evidence,
        departure: &Departure,
    ) -> Result<RemovalReport, EngineError> {
        self.call_both("celld_removal", &json(evidence), &json(departure)).await
    }

    pub(super) async fn admit(&self, review: &[u8], facts: &Facts) -> Result<Step, EngineError> {
        self.call_both("celld_admit", review, &json(facts)).await
    }

    /// Calls an export that takes two inputs, and the length of the first.
    async fn call_both<T: DeserializeOwned>(
        &self,
        export: &str,
        first: &[u8],
        second: &[u8],
    ) -> Result<T, EngineError> {
        let first_len = u32::try_from(first.len()).map_err(|_| EngineError::Memory)?;
        Ok(self.call::<_, CallError>(export, [first, second], first_len).await??)
    }

    async fn call<T: DeserializeOwned, E: DeserializeOwned>(
        &self,
        export: &str,
        [first, second]: [&[u8]; 2],
        arguments: impl WasmParams + Sync,
    ) -> Result<Result<T, E>, EngineError> {
        let len = u32::try_from(first.len() + second.len()).map_err(|_| EngineError::Memory)?;
        let mut guest = self.0.instantiate(len).await?;
        let input: u32 = guest.call("celld_input", len).await?;
        let (head, tail) = guest.bytes(input, len)?.split_at_mut(first.len());
        head.copy_from_slice(first);
        tail.copy_from_slice(second);

        let answer: u64 = guest.call(export, arguments).await?;
        let answer = guest.bytes((answer >> 32) as u32, answer as u32)?;
        let answer = str::from_utf8(answer).ok().and_then(|answer| parse_answer(answer).ok());
        answer.ok_or_else(|| EngineError::Trap("its answer is not the ABI's JSON".into()))
    }
}

fn json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("the core's types are plain data")
}
