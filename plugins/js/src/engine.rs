//! QuickJS with a package's files, and calls into the runtime's scripts.

use std::collections::BTreeMap;
use std::rc::Rc;

use answerd_plugin::{File, Refusal, Result};
use rquickjs::context::EvalOptions;
use rquickjs::loader::{ImportAttributes, Loader, Resolver};
use rquickjs::promise::MaybePromise;
use rquickjs::{CatchResultExt, Context, Ctx, Exception, Function, Module, Object, Runtime};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The global through which this crate and the runtime call each other. `runtime/host.d.ts` lists what it holds.
const HOST: &str = "__answerd";
/// No package has a file in this folder, so these frames can be left out of an author's errors.
const RUNTIME_FOLDER: &str = "<answerd>/";
const RUNTIME: [(&str, &str); 14] = [
    ("main.js", include_str!("../runtime/main.js")),
    ("errors.js", include_str!("../runtime/errors.js")),
    ("functions.js", include_str!("../runtime/functions.js")),
    ("globals.js", include_str!("../runtime/globals.js")),
    ("modules.js", include_str!("../runtime/modules.js")),
    ("resolve.js", include_str!("../runtime/resolve.js")),
    ("schema.js", include_str!("../runtime/schema.js")),
    ("source-map.js", include_str!("../runtime/source-map.js")),
    ("publicodes/evaluate.js", include_str!("../runtime/publicodes/evaluate.js")),
    ("publicodes/forms.js", include_str!("../runtime/publicodes/forms.js")),
    ("publicodes/model.js", include_str!("../runtime/publicodes/model.js")),
    ("publicodes/situation.js", include_str!("../runtime/publicodes/situation.js")),
    ("publicodes/view.js", include_str!("../runtime/publicodes/view.js")),
    ("publicodes/words.js", include_str!("../runtime/publicodes/words.js")),
];

/// It fills before any host's own stack does, so that endless recursion is an error with a line.
pub const SCRIPT_STACK: usize = 256 << 10;
/// URSSAF's model goes 1,300 calls deep. Those of Publicodes take less of the host's stack for each byte of this one.
pub const MODEL_STACK: usize = 512 << 10;
/// Collecting cycles touches the whole heap, so a run does it only once it has taken this much more.
const ROOM_BEFORE_COLLECTING: usize = 64 << 20;

pub struct Engine(Context);

/// By path. A dependency's are under `node_modules`.
pub type Tree = BTreeMap<String, File>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Outcome<T> {
    Done(T),
    Refused {
        message: String,
        path: Option<String>,
        /// A name that was given, and those that exist.
        among: Option<(String, Vec<String>)>,
    },
    /// A mistake in the package's code, with its place.
    Failed(String),
}

/// Which of a package's two lives a call belongs to.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Loading,
    Running,
}

/// The runtime's own scripts are found here, and all others by the runtime.
struct Modules;

impl Engine {
    pub fn start(tree: Tree, stack: usize) -> Result<Self> {
        let runtime = Runtime::new()?;
        runtime.set_max_stack_size(stack);
        runtime.set_loader(Modules, Modules);
        let context = Context::full(&runtime)?;
        context.with(|ctx| {
            let start = || -> rquickjs::Result<()> {
                ctx.globals().prop(HOST, host(&ctx, Rc::new(tree))?)?;
                let name = format!("{RUNTIME_FOLDER}start.js");
                Module::evaluate(ctx.clone(), name, "import './main.js'")?.finish()
            };
            start().catch(&ctx).map_err(Refusal::from)
        })?;
        Ok(Self(context))
    }

    /// Calls one of the steps in `runtime/main.js`. A mistake in the package refuses it, or else is a fault of the run.
    pub fn call<T: DeserializeOwned>(&self, stage: Stage, step: &str, argument: &impl Serialize) -> Result<T> {
        let argument = serde_json::to_string(argument)?;
        let reply = self.0.with(|ctx| {
            let reply = call_host::<MaybePromise>(&ctx, "step", (step, argument)).and_then(|it| it.finish::<String>());
            match reply {
                Err(rquickjs::Error::WouldBlock) => {
                    Err("the script waits for a promise that nothing settles".to_owned())
                }
                reply => reply.catch(&ctx).map_err(|error| error.to_string()),
            }
        });
        let outcome = reply.and_then(|json| serde_json::from_str(&json).map_err(|error| error.to_string()));
        match outcome.unwrap_or_else(Outcome::Failed) {
            Outcome::Done(value) => Ok(value),
            Outcome::Refused { message, path, among } => {
                let (given, known) = among.unwrap_or_default();
                Err(Refusal { path, ..Refusal::new(message) }.suggest(&given, known.iter().map(String::as_str)))
            }
            Outcome::Failed(message) if stage == Stage::Loading => Err(Refusal::new(message)),
            Outcome::Failed(message) => answerd_plugin::fail(&message),
        }
    }

    /// Call it once loading is over.
    pub fn settle(&self) {
        let runtime = self.0.runtime();
        runtime.run_gc();
        runtime.set_gc_threshold(runtime.memory_usage().malloc_size as usize + ROOM_BEFORE_COLLECTING);
    }
}

fn host<'js>(ctx: &Ctx<'js>, tree: Rc<Tree>) -> rquickjs::Result<Object<'js>> {
    let files = tree.clone();
    let has = move |path: String| files.contains_key(&path);
    let read = move |ctx: Ctx<'js>, path: String| {
        let text = tree.get(&path).ok_or_else(|| Refusal::new("there is no such file")).and_then(File::text);
        text.map_err(|refusal| Exception::throw_message(&ctx, &format!("{path}: {}", refusal.message)))
    };
    let run_script = |ctx: Ctx<'js>, path: String, source: String| {
        let mut options = EvalOptions::default();
        options.strict = false;
        options.filename = Some(path);
        ctx.eval_with_options::<rquickjs::Value, _>(source, options)
    };

    let host = Object::new(ctx.clone())?;
    host.set("has", Function::new(ctx.clone(), has)?)?;
    host.set("read", Function::new(ctx.clone(), read)?)?;
    host.set("runScript", Function::new(ctx.clone(), run_script)?)?;
    host.set("print", Function::new(ctx.clone(), |text: String| answerd_plugin::print(&text))?)?;
    Ok(host)
}

fn call_host<'js, T: rquickjs::FromJs<'js>>(
    ctx: &Ctx<'js>,
    name: &str,
    arguments: impl rquickjs::function::IntoArgs<'js>,
) -> rquickjs::Result<T> {
    ctx.globals().get::<_, Object>(HOST)?.get::<_, Function>(name)?.call(arguments)
}

impl Resolver for Modules {
    fn resolve<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        base: &str,
        name: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> rquickjs::Result<String> {
        match (base.starts_with(RUNTIME_FOLDER), name.split_once('/')) {
            (true, Some((".", file))) => Ok(format!("{}/{file}", base.rsplit_once('/').unwrap_or_default().0)),
            (true, Some(("..", file))) => Ok(format!("{RUNTIME_FOLDER}{file}")),
            // The runtime names a package's file by its path.
            (true, _) => Ok(name.to_owned()),
            (false, _) => call_host(ctx, "resolve", (base, name)),
        }
    }
}

impl Loader for Modules {
    fn load<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        name: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> rquickjs::Result<Module<'js>> {
        let own = RUNTIME.iter().find(|(file, _)| name.strip_prefix(RUNTIME_FOLDER) == Some(file));
        let source = match own {
            Some((_, source)) => (*source).to_owned(),
            None => call_host(ctx, "moduleSource", (name,))?,
        };
        Module::declare(ctx.clone(), name, source)
    }
}
