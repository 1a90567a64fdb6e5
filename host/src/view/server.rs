//! HTTP on the loopback address. One thread holds the connections, and others do the work.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::TcpListener;
use tokio::sync::oneshot;

use super::app::App;
use super::reply::Reply;
use super::{assets, guard};
use crate::{Error, Result};

/// The same from run to run, so that bookmarks work.
const DEFAULT_PORT: u16 = 6263;
/// Requests that are worked on at once, which bounds the memory. A browser sends at most six.
const WORKERS: usize = 6;

/// Serves until it is dropped.
#[derive(Debug)]
pub(crate) struct Server {
    address: SocketAddr,
    thread: Option<JoinHandle<()>>,
    /// Dropping this ends the thread.
    running: Option<oneshot::Sender<Infallible>>,
}

impl Server {
    pub fn start(port: Option<u16>, app: App) -> Result<Self> {
        let bind = |port| {
            std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port))
                .map_err(|cause| Error::Environment(format!("can't listen on 127.0.0.1:{port}: {cause}")))
        };
        let listener = port.map_or_else(|| bind(DEFAULT_PORT).or_else(|_| bind(0)), bind)?;
        Self::on(listener, app)
            .map_err(|cause| Error::Environment(format!("can't start the server: {cause}")))
    }

    fn on(listener: std::net::TcpListener, app: App) -> io::Result<Self> {
        let address = listener.local_addr()?;
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .max_blocking_threads(WORKERS)
            .build()?;
        listener.set_nonblocking(true)?;
        let listener = runtime.block_on(async { TcpListener::from_std(listener) })?;
        runtime.spawn(accept(listener, address.port(), Arc::new(app)));
        let (running, stopped) = oneshot::channel();
        let thread = thread::Builder::new().spawn(move || drop(runtime.block_on(stopped)))?;
        Ok(Self { address, thread: Some(thread), running: Some(running) })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Returns only if the server's thread has panicked.
    pub fn wait(mut self) -> Error {
        self.join();
        Error::Environment("the server has stopped".into())
    }

    fn join(&mut self) {
        // A panic has already printed its message.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.running = None;
        self.join();
    }
}

async fn accept(listener: TcpListener, port: u16, app: Arc<App>) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // The process is out of file descriptors, until a connection ends.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        // If this fails, replies are only slower.
        let _ = stream.set_nodelay(true);
        let app = app.clone();
        let service = service_fn(move |request| {
            let (start, reply) = (Instant::now(), answer(request, port, app.clone()));
            async move { Ok::<_, Infallible>(reply.await.into_response(start.elapsed())) }
        });
        // With a timer, hyper closes a connection that sends no request for 30 seconds.
        tokio::spawn(
            http1::Builder::new().timer(TokioTimer::new()).serve_connection(TokioIo::new(stream), service),
        );
    }
}

/// hyper drops this when the client hangs up, and that cancels the work.
async fn answer(request: Request<Incoming>, port: u16, app: Arc<App>) -> Reply {
    if let Some(reply) = guard::refusal(&request, port).or_else(|| assets::find(request.uri().path())) {
        return reply;
    }
    // This takes no worker, so that a page can tell a busy server from a stopped one.
    if request.uri().path() == "/status" {
        return app.status();
    }
    let handle = app.tasks.start(request.headers().get("task").and_then(|name| name.to_str().ok()));
    let (uri, task) = (request.uri().clone(), handle.task());
    let work =
        tokio::task::spawn_blocking(move || app.answer(uri.path(), uri.query().unwrap_or_default(), &task));
    match work.await {
        Ok(reply) => reply.unwrap_or_else(Reply::from),
        Err(panic) => Reply::refusal(StatusCode::INTERNAL_SERVER_ERROR, &panic.to_string()),
    }
}
