//! Versioned data that a plugin runs on.

use std::borrow::Cow;

use crate::abi::PackageInfo;
use crate::form::{Form, Wanted};
use crate::{Refusal, Result};

/// The loaded form of a package. It is built once, and every run starts from a fresh copy of it.
pub trait Package: Sized + 'static {
    /// Whether producers take a package at all.
    #[doc(hidden)]
    const NEEDED: bool = true;

    /// `dependencies` is empty until the plugin has answered [`Load::Needs`].
    fn load(files: &Files, dependencies: &[Files]) -> Result<Load<Self>>;

    /// Its questions as forms. A producer that none of them uses gets a form from its request's schema.
    fn forms(&self, _wanted: &Wanted) -> Vec<Form> {
        Vec::new()
    }
}

pub enum Load<P> {
    /// These files are for some other plugin.
    NotMine,
    /// Load again, with the dependencies that this names.
    Needs(PackageInfo),
    Ready(PackageInfo, P),
}

impl Package for () {
    const NEEDED: bool = false;

    fn load(_: &Files, _: &[Files]) -> Result<Load<Self>> {
        Ok(Load::NotMine)
    }
}

/// The files of one package, in order of path. A test collects one from `(path, content)` pairs.
pub struct Files(pub(crate) Vec<File>);

#[derive(Clone)]
pub struct File {
    /// Relative to the package, with `/` between folders.
    pub path: String,
    pub(crate) content: Content,
}

#[derive(Clone)]
pub(crate) enum Content {
    Here(Vec<u8>),
    #[cfg(target_arch = "wasm32")]
    InHost {
        index: usize,
        size: usize,
    },
}

impl Files {
    pub fn iter(&self) -> impl Iterator<Item = &File> {
        self.0.iter()
    }

    pub fn get(&self, path: &str) -> Option<&File> {
        self.iter().find(|file| file.path == path)
    }
}

impl<P: Into<String>, C: Into<Vec<u8>>> FromIterator<(P, C)> for Files {
    fn from_iter<I: IntoIterator<Item = (P, C)>>(files: I) -> Self {
        let file = |(path, content): (P, C)| File { path: path.into(), content: Content::Here(content.into()) };
        Self(files.into_iter().map(file).collect())
    }
}

impl File {
    pub fn bytes(&self) -> Cow<'_, [u8]> {
        match &self.content {
            Content::Here(bytes) => bytes.into(),
            #[cfg(target_arch = "wasm32")]
            Content::InHost { index, size } => crate::host::read_file(*index, *size).into(),
        }
    }

    /// Its number in the host, when it is there.
    pub(crate) fn number(&self) -> Option<usize> {
        match self.content {
            Content::Here(_) => None,
            #[cfg(target_arch = "wasm32")]
            Content::InHost { index, .. } => Some(index),
        }
    }

    /// The file as text; see [`decode_text`].
    pub fn text(&self) -> Result<String> {
        decode_text(&self.bytes()).map(Cow::into_owned).map_err(|problem| Refusal::new(problem).at(&self.path))
    }
}

/// Reads UTF-8, or the UTF-8 or UTF-16 that a byte order mark announces.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, &'static str> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text),
        _ => Err("the file is not UTF-8 text; save it as UTF-8"),
    }
}
