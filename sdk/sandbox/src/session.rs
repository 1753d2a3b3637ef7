//! One fresh store: its instances, its limits, and driving a call to its end.

use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use wasmtime::{AsContextMut, Extern, Instance, Memory, Module, ResourceLimiter, Store, Trap, Val};

use crate::asides::{Listener, Printed};
use crate::compiler::{Code, Compiler, MAX_TABLE_ELEMENTS};
use crate::{Cancel, Stop, imports, split};

/// The fuel between two looks at the clock: under a millisecond.
const FUEL_SLICE: u64 = 2_000_000;

pub type Files = Arc<[Arc<[u8]>]>;

pub struct Session(Store<Host>);

/// What the imports see.
pub struct Host {
    pub compiler: Arc<Compiler>,
    pub files: Files,
    /// The plugin, then its libraries.
    pub instances: Vec<Live>,
    pub input: Vec<u8>,
    pub loading: bool,
    pub watch: Arc<Watch>,
    output: Option<Vec<u8>>,
    listener: Option<Listener>,
    printed: Printed,
    memory_used: usize,
}

#[derive(Clone)]
pub struct Live {
    code: Arc<Code>,
    pub instance: Instance,
    pub memory: Memory,
}

/// The state of one instance after loading.
pub struct Snapshot {
    code: Arc<Code>,
    image: Module,
    globals: Vec<Val>,
}

/// The reasons to stop that do not come from the plugin's own behaviour.
pub struct Watch {
    deadline: Mutex<Instant>,
    time: Duration,
    cancel: Cancel,
}

impl Session {
    /// Instantiates the plugin as its module declares it.
    pub fn start(compiler: &Arc<Compiler>, code: &Arc<Code>, files: Files, cancel: &Cancel) -> Result<Self, Stop> {
        let mut session = Self::empty(compiler, files, cancel);
        session.drive(async |store| start(store, code).await)?;
        Ok(session)
    }

    pub fn restore(
        compiler: &Arc<Compiler>,
        snapshots: &[Snapshot],
        files: Files,
        cancel: &Cancel,
    ) -> Result<Self, Stop> {
        let mut session = Self::empty(compiler, files, cancel);
        session.drive(async |store| {
            for Snapshot { code, image, globals } in snapshots {
                let instance = instantiate(&mut *store, code, image).await?;
                for (name, value) in code.globals.iter().zip(globals) {
                    instance.get_global(&mut *store, name).expect("the split exports it").set(&mut *store, *value)?;
                }
            }
            Ok(())
        })?;
        Ok(session)
    }

    fn empty(compiler: &Arc<Compiler>, files: Files, cancel: &Cancel) -> Self {
        let host = Host {
            compiler: compiler.clone(),
            files,
            instances: Vec::new(),
            input: Vec::new(),
            output: None,
            loading: false,
            watch: Watch::start(compiler.limits.time, cancel),
            listener: compiler.listener,
            printed: Printed::default(),
            memory_used: 0,
        };
        let mut store = Store::new(&compiler.engine, host);
        store.limiter(|host| host);
        if compiler.is_baseline {
            store.epoch_deadline_async_yield_and_update(1);
        } else {
            store.fuel_async_yield_interval(Some(FUEL_SLICE)).expect("fuel is on");
        }
        Self(store)
    }

    /// Its listener hears no more of it.
    pub fn silence(&mut self) {
        self.0.data_mut().listener = None;
    }

    /// Calls one of the plugin's steps and gives what it passed to `output`.
    pub fn step(&mut self, export: &str, input: Vec<u8>) -> Result<Vec<u8>, Stop> {
        let length = input.len() as u32;
        let host = self.0.data_mut();
        host.input = input;
        host.set_loading(export == imports::LOAD);
        self.drive(async |store| {
            let instance = store.data().instances[0].instance;
            let step = instance.get_typed_func::<u32, ()>(&mut *store, export);
            let step = step.map_err(|_| Stop::fault(format!("{export} must take one i32 and give nothing")))?;
            step.call_async(store, length).await
        })?;
        self.0.data_mut().output.take().ok_or_else(|| Stop::fault(format!("{export} returned without calling output")))
    }

    /// `None` when some instance has state that a snapshot cannot hold.
    pub fn snapshot(&mut self) -> Option<Vec<Snapshot>> {
        let store = &mut self.0;
        let instances = store.data().instances.clone();
        let snapshots = instances.into_iter().map(|Live { code, instance, memory }| {
            let image = code.can_snapshot.then(|| split::snapshot(code.memory, memory.data(&*store)))?;
            let image = Module::new(store.engine(), image).ok()?;
            let globals =
                code.globals.iter().map(|name| Some(instance.get_global(&mut *store, name)?.get(&mut *store)));
            Some(Snapshot { globals: globals.collect::<Option<_>>()?, code, image })
        });
        snapshots.collect()
    }

    /// The fuel that the last step used, and the bytes of memory held.
    pub fn usage(&self) -> (u64, usize) {
        let host = self.0.data();
        (self.0.get_fuel().map_or(0, |left| host.tank() - left), host.memory_used)
    }

    /// Gives the work a full tank. The plugin yields after each slice of fuel or epoch, and is dropped there if it must
    /// stop.
    fn drive(&mut self, work: impl AsyncFnOnce(&mut Store<Host>) -> wasmtime::Result<()>) -> Result<(), Stop> {
        let watch = self.0.data().watch.clone();
        let fuel = self.0.data().tank();
        if !self.0.data().compiler.is_baseline {
            self.0.set_fuel(fuel).expect("fuel is on");
        }
        let outcome = {
            let mut work = pin!(work(&mut self.0));
            loop {
                if let Err(stop) = watch.check() {
                    break Err(stop.into());
                }
                if let Poll::Ready(outcome) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                    break outcome;
                }
                // A thread that waits for this core need not wait out the kernel's whole slice.
                std::thread::yield_now();
            }
        };
        self.0.data_mut().tell_listener(outcome.as_ref().err());
        outcome.map_err(|error| explain(&error, fuel))
    }
}

impl Host {
    /// Sets the step's reply. Any earlier output was only printed, and is kept for the listener.
    pub fn replace_output(&mut self, output: Option<Vec<u8>>) {
        let earlier = std::mem::replace(&mut self.output, output);
        if let (Some(earlier), Some(_)) = (earlier, self.listener) {
            self.printed.add(&earlier);
        }
    }

    /// Loading has a budget of its own, and the step after it starts on the usual one.
    fn set_loading(&mut self, loading: bool) {
        if loading != self.loading {
            let limits = self.compiler.limits;
            let time = if loading { limits.load_time.max(limits.time) } else { limits.time };
            self.watch = Watch::start(time, &self.watch.cancel);
        }
        self.loading = loading;
    }

    fn tank(&self) -> u64 {
        let limits = self.compiler.limits;
        if self.loading { limits.load_fuel.max(limits.fuel) } else { limits.fuel }
    }

    fn tell_listener(&mut self, error: Option<&wasmtime::Error>) {
        let Some(listener) = self.listener else { return };
        if error.is_some() {
            self.replace_output(None);
        }
        std::mem::take(&mut self.printed).tell(listener);
        if let (Some(error), Some(Live { code, .. })) = (error, self.instances.first()) {
            code.names.tell_frames(error, &code.module, listener);
        }
    }
}

/// Instantiates a module as it is declared, start function included.
pub async fn start(mut store: impl AsContextMut<Data = Host>, code: &Arc<Code>) -> wasmtime::Result<()> {
    let instance = instantiate(&mut store, code, &code.image).await?;
    match instance.get_func(&mut store, split::START) {
        Some(start) => start.call_async(&mut store, &[], &mut []).await,
        None => Ok(()),
    }
}

async fn instantiate(
    mut store: impl AsContextMut<Data = Host>,
    code: &Arc<Code>,
    image: &Module,
) -> wasmtime::Result<Instance> {
    let image = Instance::new_async(&mut store, image, &[]).await?;
    let memory = image.get_memory(&mut store, "memory").expect("an image exports its memory");
    let compiler = store.as_context().data().compiler.clone();
    let mut externs = Vec::new();
    for import in code.module.imports().filter(|import| import.module() == imports::MODULE) {
        externs.push(compiler.linker.get(&mut store, imports::MODULE, import.name())?);
    }
    externs.push(Extern::Memory(memory));
    let instance = Instance::new_async(&mut store, &code.module, &externs).await?;
    store.as_context_mut().data_mut().instances.push(Live { code: code.clone(), instance, memory });
    Ok(instance)
}

/// Whatever is neither a trap nor one of our own stops did not come from the plugin.
fn explain(error: &wasmtime::Error, fuel: u64) -> Stop {
    match (error.downcast_ref::<Stop>(), error.downcast_ref::<Trap>()) {
        (Some(stop), _) => stop.clone(),
        (_, Some(Trap::OutOfFuel)) => Stop::Limit(format!("the plugin used up its {fuel} units of fuel")),
        (_, Some(Trap::StackOverflow)) => Stop::Limit("the plugin recursed past the limit of its stack".into()),
        (_, Some(trap)) => Stop::fault(trap.to_string()),
        (None, None) => Stop::Host(format!("{error:#}")),
    }
}

impl Watch {
    fn start(time: Duration, cancel: &Cancel) -> Arc<Self> {
        Arc::new(Self { deadline: Mutex::new(Instant::now() + time), time, cancel: cancel.clone() })
    }

    pub fn check(&self) -> Result<(), Stop> {
        if self.cancel.is_cancelled() {
            Err(Stop::Cancelled)
        } else if Instant::now() >= *self.deadline.lock().expect("not poisoned") {
            Err(Stop::Timeout(self.time))
        } else {
            Ok(())
        }
    }

    /// Does the host's own work without counting its time against the plugin.
    pub fn excuse<T>(&self, work: impl FnOnce() -> T) -> T {
        let began = Instant::now();
        let outcome = work();
        *self.deadline.lock().expect("not poisoned") += began.elapsed();
        outcome
    }
}

/// Reaching a limit ends the run, and so does a machine that has no more to give. If `memory.grow` merely failed,
/// either could change a result. Only the module's own maximum, which is the same on every host, gives −1.
impl ResourceLimiter for Host {
    fn memory_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> wasmtime::Result<bool> {
        if maximum.is_some_and(|declared| desired > declared) {
            return Ok(false);
        }
        let wanted = self.memory_used + (desired - current);
        let limit = self.compiler.limits.memory;
        if wanted > limit {
            return Err(Stop::Limit(format!("the plugin needs more than its {limit} bytes of memory")).into());
        }
        self.memory_used = wanted;
        Ok(true)
    }

    /// Growth past the module's maximum was refused above, and so never gets here.
    fn memory_grow_failed(&mut self, error: wasmtime::Error) -> wasmtime::Result<()> {
        Err(Stop::Host(format!("it has no memory to give: {error:#}")).into())
    }

    fn table_growing(&mut self, _: usize, desired: usize, maximum: Option<usize>) -> wasmtime::Result<bool> {
        if desired > MAX_TABLE_ELEMENTS {
            return Err(Stop::Limit(format!("the plugin grew a table past {MAX_TABLE_ELEMENTS} elements")).into());
        }
        Ok(maximum.is_none_or(|declared| desired <= declared))
    }

    fn table_grow_failed(&mut self, error: wasmtime::Error) -> wasmtime::Result<()> {
        Err(Stop::Host(format!("it has no memory for a table: {error:#}")).into())
    }
}
