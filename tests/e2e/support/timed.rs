//! A daemon inside the test's process, on a clock that the test sets, so that no test waits for an expiry.

use std::fs::{self, File};
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use answerd_core::clock::Clock;
use answerd_core::settings::{JournalMode, Settings};
use answerd_core::{Parts, event_log};
use answerd_document::Instant;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

use super::{Daemon, cache};

pub const HOUR: Duration = Duration::from_secs(3600);
pub const DAY: Duration = Duration::from_secs(24 * 3600);

pub struct Timed {
    /// Dropped before the daemon's folder.
    running: Option<Running>,
    daemon: Daemon,
    settings: Settings,
    /// What the machine's clock shows.
    millis: Arc<AtomicU64>,
}

struct Running {
    runtime: Runtime,
    parts: Arc<Parts>,
    _address_lock: File,
}

impl Timed {
    /// Its clock starts a year ago, so to a command all that expires in a test has expired too.
    pub fn start(sweep: &str) -> Self {
        let daemon = Daemon::stopped(&[], &[]);
        let settings = Settings {
            data: Some(daemon.data.clone()),
            cache_dir: Some(cache()),
            sweep: sweep.to_owned().try_into().unwrap(),
            journal: JournalMode::Off,
            ..Settings::default()
        };
        let millis = Arc::new(AtomicU64::new(Instant::from(SystemTime::now() - 365 * DAY).millis()));
        let mut timed = Self { running: None, daemon, settings, millis };
        timed.restart();
        timed
    }

    pub fn advance(&self, time: Duration) {
        let now = self.running.as_ref().unwrap().parts.log.clock.now();
        self.millis.store((now + time).millis(), Ordering::Relaxed);
    }

    pub fn set_back(&self, time: Duration) {
        self.millis.fetch_sub(time.as_millis() as u64, Ordering::Relaxed);
    }

    pub fn restart(&mut self) {
        self.stop();
        let runtime = Runtime::new().unwrap();
        let parts = runtime.block_on(runtime.spawn(serve(self.settings.clone(), self.millis.clone()))).unwrap();

        let address_file = self.daemon.data.join("daemon.url");
        fs::write(&address_file, &parts.base_url).unwrap();
        let address_lock = File::open(address_file).unwrap();
        address_lock.lock().unwrap();
        self.daemon.url = parts.base_url.clone();
        self.daemon.token = fs::read_to_string(self.daemon.data.join("admin.token")).unwrap().trim().to_owned();
        self.running = Some(Running { runtime, parts, _address_lock: address_lock });
    }

    pub fn stop(&mut self) {
        if let Some(Running { runtime, parts, .. }) = self.running.take() {
            runtime.block_on(parts.log.store.ledger().close());
        }
        // A command that another test is just starting may still share the lock's descriptor.
        super::eventually("the store is free", || !answerd_storage::embedded::is_in_use(&self.daemon.data));
    }
}

impl Deref for Timed {
    type Target = Daemon;

    fn deref(&self) -> &Daemon {
        &self.daemon
    }
}

async fn serve(settings: Settings, millis: Arc<AtomicU64>) -> Arc<Parts> {
    let started = SystemTime::now();
    let store = settings.open_store().await.unwrap();
    let clock = Clock::following(move || Instant::from_millis(millis.load(Ordering::Relaxed)));
    let clock = event_log::clock_after(&store, clock).await.unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let base_url = settings.base_url(listener.local_addr().unwrap());

    let parts = Arc::new(Parts::open(settings, store, base_url, clock).await.unwrap());
    parts.tokens.ensure_admin().await.unwrap();
    parts.installer.ensure_bundled().await.unwrap();
    parts.loaded.set(()).unwrap();
    tokio::spawn(parts.publications.clone().keep_sweeping(started));
    answerd_server::http::start(parts.clone(), listener, Box::pin(std::future::pending()));
    parts
}
