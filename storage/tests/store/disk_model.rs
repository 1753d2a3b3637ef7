//! A disk that fails a chosen step, and knows what a power cut would leave.
//!
//! Changes go to a real folder, which stands for the kernel's cache. A file's content survives as of its last sync,
//! and a name as of its folder's last sync.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use answerd_storage::embedded::{Disk, Interceptor, Step};
use tempfile::TempDir;

#[derive(Clone, Copy, Debug)]
pub struct Fault {
    /// Counted from 0.
    pub step: usize,
    /// Whether the step reaches the disk, ahead of all that is unsynced, although it reports an error.
    pub saved: bool,
    /// Whether every later step is lost too.
    pub cuts_power: bool,
}

pub type StepFilter = fn(Step) -> bool;

pub struct Model {
    root: TempDir,
    fault: Option<Fault>,
    /// Syncs that report success and do nothing.
    ignored: StepFilter,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    steps: usize,
    folders: HashMap<PathBuf, BTreeMap<OsString, Entry>>,
    /// By inode. Holding each file open keeps its number from being used again.
    files: HashMap<u64, (File, Vec<u8>)>,
}

enum Entry {
    Folder,
    File(u64),
    Link(PathBuf),
}

impl Model {
    pub fn new(fault: Option<Fault>, ignored: StepFilter) -> Arc<Self> {
        Arc::new(Self { root: TempDir::new().unwrap(), fault, ignored, state: Mutex::default() })
    }

    pub fn root(&self) -> &Path {
        self.root.path()
    }

    pub fn steps(&self) -> usize {
        self.state.lock().unwrap().steps
    }

    /// What [`root`](Self::root) would hold if the power went now.
    pub fn surviving_image(&self) -> TempDir {
        let image = TempDir::new().unwrap();
        self.state.lock().unwrap().restore(self.root(), image.path());
        image
    }
}

impl Interceptor for Model {
    fn step(&self, step: Step, perform: &mut dyn FnMut() -> io::Result<()>) -> io::Result<()> {
        let mut state = self.state.lock().unwrap();
        let number = state.steps;
        state.steps += 1;
        let fault = self.fault.filter(|fault| number == fault.step || (fault.cuts_power && number > fault.step));
        if fault.is_none_or(|fault| fault.saved && number == fault.step) {
            match step {
                Step::Change(path) => {
                    perform()?;
                    if fault.is_some() {
                        state.save_name(path);
                        state.save_content(path);
                    }
                }
                _ if (self.ignored)(step) => {}
                Step::SyncFile(path) => state.save_content(path),
                Step::SyncFolder(path) => {
                    state.folders.remove(path);
                    fs::read_dir(path).unwrap().for_each(|entry| state.save_name(&entry.unwrap().path()));
                }
            }
        }
        if fault.is_some() { Err(io::Error::other("the disk failed")) } else { Ok(()) }
    }
}

impl State {
    fn save_name(&mut self, path: &Path) {
        let entry = match fs::symlink_metadata(path) {
            Err(_) => None,
            Ok(found) if found.is_dir() => Some(Entry::Folder),
            Ok(found) if found.is_symlink() => Some(Entry::Link(fs::read_link(path).unwrap())),
            Ok(found) => {
                self.files.entry(found.ino()).or_insert_with(|| (File::open(path).unwrap(), Vec::new()));
                Some(Entry::File(found.ino()))
            }
        };
        let names = self.folders.entry(path.parent().unwrap().into()).or_default();
        let name = path.file_name().unwrap();
        match entry {
            Some(entry) => names.insert(name.into(), entry),
            None => names.remove(name),
        };
    }

    fn save_content(&mut self, path: &Path) {
        if let Some(found) = fs::symlink_metadata(path).ok().filter(|found| found.is_file()) {
            self.files.insert(found.ino(), (File::open(path).unwrap(), fs::read(path).unwrap()));
        }
    }

    fn restore(&self, folder: &Path, image: &Path) {
        for (name, entry) in self.folders.get(folder).into_iter().flatten() {
            let path = image.join(name);
            match entry {
                Entry::File(inode) => fs::write(path, without_reserve(&self.files[inode].1)).unwrap(),
                Entry::Link(target) => symlink(target, path).unwrap(),
                Entry::Folder => {
                    fs::create_dir(&path).unwrap();
                    self.restore(&folder.join(name), &path);
                }
            }
        }
    }
}

/// Cuts the log's megabyte of zeros down to a block, since a debug build is slow to scan them.
fn without_reserve(bytes: &[u8]) -> &[u8] {
    const ZEROS: [u8; 4096] = [0; 4096];
    let last = bytes.chunks(ZEROS.len()).rposition(|block| block != &ZEROS[..block.len()]).unwrap_or(0);
    &bytes[..bytes.len().min((last + 2) * ZEROS.len())]
}

/// A working disk that skips its syncs, for tests that open hundreds of stores.
pub fn quick_disk() -> Disk {
    struct Quick;

    impl Interceptor for Quick {
        fn step(&self, step: Step, perform: &mut dyn FnMut() -> io::Result<()>) -> io::Result<()> {
            if matches!(step, Step::Change(_)) { perform() } else { Ok(()) }
        }
    }

    Disk::intercepted(Arc::new(Quick))
}
