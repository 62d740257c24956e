//! Each token's share of the server, so that none can starve another.

use std::collections::HashMap;
use std::sync::Arc;

use axum::http::StatusCode;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Settings;
use super::failure::Failure;

/// Engine calls of one token that run at once, for each core. Writers that wait together share a sync.
const CALLS_PER_CORE: usize = 4;

struct Share {
    rate: DefaultDirectRateLimiter,
    requests: Arc<Semaphore>,
    calls: Arc<Semaphore>,
}

pub struct Limits {
    quota: Quota,
    requests: usize,
    calls: usize,
    /// By the token's name.
    shares: Mutex<HashMap<String, Arc<Share>>>,
}

/// A request that is within its token's limits.
pub struct Admitted {
    _in_flight: OwnedSemaphorePermit,
    calls: Arc<Semaphore>,
}

impl Limits {
    pub fn new(settings: &Settings) -> Self {
        Self {
            quota: Quota::per_second(settings.rate),
            requests: settings.max_connections.get().div_ceil(2).min(Semaphore::MAX_PERMITS),
            calls: CALLS_PER_CORE * std::thread::available_parallelism().map_or(1, usize::from),
            shares: Mutex::default(),
        }
    }

    pub fn admit(&self, name: &str) -> Result<Admitted, Failure> {
        let fresh = || {
            let [requests, calls] = [self.requests, self.calls].map(|it| Semaphore::new(it).into());
            Arc::new(Share { rate: RateLimiter::direct(self.quota), requests, calls })
        };
        let share = self.shares.lock().entry(name.into()).or_insert_with(fresh).clone();
        let over = |limit: String| {
            let message = format!("this token is over its limit of {limit}");
            Failure::new(StatusCode::TOO_MANY_REQUESTS, "rate_limited", message)
        };
        let rate = self.quota.burst_size();
        share.rate.check().map_err(|_| over(format!("{rate} requests a second")))?;
        let place = share.requests.clone().try_acquire_owned();
        let place = place.map_err(|_| over(format!("{} requests at once", self.requests)))?;
        Ok(Admitted { _in_flight: place, calls: share.calls.clone() })
    }
}

impl Admitted {
    /// Runs `call` off the reactor, in its turn. It keeps its place even if the client leaves.
    pub async fn call<T: Send + 'static>(
        self,
        call: impl FnOnce() -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let turn = self.calls.clone().acquire_owned().await.map_err(Failure::internal)?;
        let finished = tokio::task::spawn_blocking(move || {
            let _held = (self, turn);
            call()
        });
        finished.await.map_err(Failure::internal)?
    }
}
