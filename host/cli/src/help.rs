//! The end of each command's help: an example, and what its exit statuses mean.

pub(crate) const INSPECT: &str = "\
Example:
  curl -s http://127.0.0.1:8081/state | celld-state inspect -

Exit status: 0 every response is valid, 1 a response is invalid, 2 a file can't be read.";

pub(crate) const STATUS: &str = "\
Example:
  celld-state status --node web1,web2,web3 --expect-version 5d41402abc4b2a76

Exit status: 0 converged, 1 not converged, 2 a usage error, 3 unknown, as when a member can't be read.";

pub(crate) const WAIT: &str = "\
Example:
  celld deploy | celld-state wait --deploy-json - --node web1,web2,web3

Exit status: 0 converged, 1 not converged by the end, 2 a usage error or no real deploy, 3 unknown by the end, \
130 interrupted.";

pub(crate) const CAPACITY: &str = "\
Example:
  celld-state capacity --node web1,web2,web3

Exit status: 0 it can lose a member, 1 it can't, 2 a usage error, 3 a member's load is unknown.";

pub(crate) const CAN_REMOVE: &str = "\
Example:
  celld-state can-remove web1 --node web1,web2,web3 --timeout 10m

Exit status: 0 it may go, 1 not now, 2 a usage error or not a member, 3 a member that would stay can't be read.";

pub(crate) const REPLAY: &str = "\
Example:
  celld-state replay evidence.json

Exit status: that of the recorded verdict (0 True, 1 False, 3 Unknown), or 2 if the file isn't evidence.";

pub(crate) const DASHBOARD: &str = "\
Example:
  celld-state dashboard --node web1,web2,web3

Exit status: 0 stopped by a signal or exported, 2 a usage error.";

pub(crate) const WEBHOOK: &str = "\
Example:
  celld-state webhook --tls-cert tls.crt --tls-key tls.key --mode warn

Exit status: 0 stopped by a signal, 2 a usage error, 3 the engine can't start.";

pub(crate) const ADMIT: &str = "\
Example:
  celld-state admit review.json

Exit status: 0 allowed, 1 denied, 2 a usage error, 3 the webhook would fail the call.";

pub(crate) const DEMO: &str = "\
Example:
  celld-state demo --dashboard

Exit status: 0 played to its end or its dashboard stopped, 2 a usage error, 130 interrupted.";

pub(crate) const COMPLETIONS: &str = "\
Example:
  source <(celld-state completions bash)

Exit status: 0 printed, 2 a usage error.";
