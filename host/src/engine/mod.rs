//! Where the core runs: in this process, or in a WebAssembly sandbox.

#[cfg(feature = "wasmtime")]
mod abi;
#[cfg(feature = "wasmtime")]
mod sandbox;

#[cfg(feature = "wasmtime")]
pub use self::{abi::MODULE, sandbox::Limits};
use celld_state::{
    CapacityReport, Departure, Evidence, Failure, FailureKind, Refusal, RemovalReport, Report,
    State,
    admission::{self, Facts, Step},
    json::CallError,
};

/// Runs the core. Every engine gives the same answers, and clones are cheap.
#[derive(Clone, Debug, Default)]
pub struct Engine {
    #[cfg(feature = "wasmtime")]
    module: Option<std::sync::Arc<abi::Module>>,
}

/// Why an engine gave no answer. The native one fails only on its input.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EngineError {
    /// The core couldn't use its input.
    #[error(transparent)]
    Call(#[from] CallError),
    /// The module doesn't compile, or lacks what the ABI requires.
    #[error("the module can't be loaded: {0}")]
    Load(String),
    /// The module speaks another version of the ABI.
    #[error("the module has ABI version {0}, and this host needs version 1")]
    AbiVersion(u32),
    /// The call ran out of time.
    #[error("the module ran past its deadline")]
    Deadline,
    /// The call wanted more memory than its cap.
    #[error("the module ran out of memory")]
    Memory,
    /// The call trapped, or answered outside the ABI.
    #[error("the module failed: {0}")]
    Trap(String),
}

impl From<EngineError> for Failure {
    fn from(error: EngineError) -> Self {
        Self { kind: FailureKind::Engine, message: error.to_string() }
    }
}

impl Engine {
    /// Calls the core directly.
    pub fn native() -> Self {
        Self::default()
    }

    /// Compiles the built-in module, which takes a moment: make one engine and clone it.
    #[cfg(feature = "wasmtime")]
    pub async fn wasm() -> Result<Self, EngineError> {
        Self::from_module(MODULE, Limits::default()).await
    }

    /// Compiles any module with the ABI. Each call gets a fresh instance of it, within `limits`.
    #[cfg(feature = "wasmtime")]
    pub async fn from_module(module: &[u8], limits: Limits) -> Result<Self, EngineError> {
        Ok(Self { module: Some(abi::Module::load(module, limits).await?.into()) })
    }

    /// Decodes a `/state` body.
    pub async fn decode(
        &self,
        body: &[u8],
        max_bytes: usize,
    ) -> Result<Result<State, Refusal>, EngineError> {
        #[cfg(feature = "wasmtime")]
        if let Some(module) = &self.module {
            return module.decode(body, max_bytes).await;
        }
        Ok(celld_state::decode(body, max_bytes))
    }

    /// Judges whether a fleet has converged.
    pub async fn convergence(&self, evidence: &Evidence) -> Result<Report, EngineError> {
        #[cfg(feature = "wasmtime")]
        if let Some(module) = &self.module {
            return module.convergence(evidence).await;
        }
        Ok(evidence.convergence())
    }

    /// Judges whether a fleet can lose a member.
    pub async fn capacity(&self, evidence: &Evidence) -> Result<CapacityReport, EngineError> {
        #[cfg(feature = "wasmtime")]
        if let Some(module) = &self.module {
            return module.capacity(evidence).await;
        }
        Ok(evidence.capacity())
    }

    /// Judges whether one member may go.
    pub async fn removal(
        &self,
        evidence: &Evidence,
        departure: &Departure,
    ) -> Result<RemovalReport, EngineError> {
        #[cfg(feature = "wasmtime")]
        if let Some(module) = &self.module {
            return module.removal(evidence, departure).await;
        }
        Ok(evidence.removal(departure)?)
    }

    /// Takes one step of the admission policy.
    pub async fn admit(&self, review: &[u8], facts: &Facts) -> Result<Step, EngineError> {
        #[cfg(feature = "wasmtime")]
        if let Some(module) = &self.module {
            return module.admit(review, facts).await;
        }
        Ok(admission::admit(review, facts)?)
    }
}
