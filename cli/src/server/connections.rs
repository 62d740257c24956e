//! Accepts connections, and keeps slow or idle ones from crowding out the rest. `axum::serve` has
//! neither a limit on connections nor one on the time that a request's head may take.

use std::collections::HashMap;
use std::net::IpAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use parking_lot::Mutex;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::timeout;

use super::Server;

/// The wait for a request's head, which is also how long a connection may idle. It is longer than
/// the minute for which proxies usually keep one.
const HEAD_TIME: Duration = Duration::from_secs(75);
const HEAD_BYTES: usize = 64 << 10;
/// The wait for a refused client to finish sending. Closing sooner would reset the connection
/// before it has read why.
const LINGER: Duration = Duration::from_secs(5);
/// The wait for requests in flight, at shutdown.
const GRACE: Duration = Duration::from_secs(10);

/// One connection, as its requests see it.
pub struct Connection {
    /// The address that the client connected to.
    pub local: IpAddr,
    /// `None` while the engine works for it.
    idle_since: Mutex<Option<Instant>>,
}

impl Connection {
    /// Keeps the connection from being closed for another's sake until `work` is done.
    pub async fn busy<T>(&self, work: impl Future<Output = T>) -> T {
        *self.idle_since.lock() = None;
        let outcome = work.await;
        self.touch();
        outcome
    }

    fn touch(&self) {
        *self.idle_since.lock() = Some(Instant::now());
    }
}

async fn converse(
    mut stream: TcpStream,
    router: Router,
    connection: Arc<Connection>,
    mut stopping: watch::Receiver<()>,
) {
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: hyper::Request<_>| {
        connection.touch();
        request.extensions_mut().insert(connection.clone());
        router.call(request)
    });
    // An error here is the client's, and ends only its own connection.
    {
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(HEAD_TIME).max_buf_size(HEAD_BYTES);
        let mut exchange = pin!(http.serve_connection(TokioIo::new(&mut stream), service));
        tokio::select! {
            _ = exchange.as_mut() => {}
            _ = stopping.changed() => {
                exchange.as_mut().graceful_shutdown();
                let _ = exchange.await;
                return;
            }
        }
    }
    let _ = timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
}

fn close_longest_idle<'a>(open: impl Iterator<Item = &'a (Arc<Connection>, AbortHandle)>) {
    let idle = open.filter_map(|(connection, task)| Some(((*connection.idle_since.lock())?, task)));
    if let Some((_, task)) = idle.min_by_key(|(since, _)| *since) {
        task.abort();
    }
}

/// Serves until `stop`, and then finishes the requests in flight.
pub(super) async fn serve(
    mut listener: TcpListener,
    router: Router,
    server: &Server,
    stop: impl Future<Output = ()>,
) {
    let (mut tasks, mut stop) = (JoinSet::new(), pin!(stop));
    let (stopper, stopping) = watch::channel(());
    let mut open = HashMap::<_, (Arc<Connection>, AbortHandle)>::new();
    let most = server.settings.max_connections.get();
    loop {
        server.metrics.connections.set(open.len() as i64);
        tokio::select! {
            () = &mut stop => break,
            Some(ended) = tasks.join_next_with_id() => {
                open.remove(&ended.map_or_else(|error| error.id(), |it| it.0));
            }
            // A connection that was just closed still counts until its socket is.
            (stream, _) = Listener::accept(&mut listener), if open.len() <= most => {
                let Ok(local) = stream.set_nodelay(true).and_then(|()| stream.local_addr()) else {
                    continue;
                };
                let idle_since = Mutex::new(Some(Instant::now()));
                let connection = Arc::new(Connection { local: local.ip(), idle_since });
                let task = converse(stream, router.clone(), connection.clone(), stopping.clone());
                let task = tasks.spawn(task);
                open.insert(task.id(), (connection, task));
                if open.len() > most {
                    close_longest_idle(open.values());
                }
            }
        }
    }
    drop((listener, stopper));
    let _ = timeout(GRACE, async { while tasks.join_next().await.is_some() {} }).await;
}
