//! Which logs and witnesses a reader trusts (C2SP tlog-policy).

use super::checkpoint::ED25519;
use super::cosignature::COSIGNATURE;
use super::{Checkpoint, NoteKey};
use crate::{Instant, Invalid};

/// Of witnesses and groups together.
const MOST_NAMES: usize = 256;

#[derive(Clone, Debug, Default)]
pub struct Policy {
    logs: Vec<NoteKey>,
    witnesses: Vec<Witness>,
    /// Each witness and group, in the file's order. A group's members come before it.
    named: Vec<(String, Named)>,
    /// An index into `named`. `None` needs nobody.
    quorum: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Witness {
    pub key: NoteKey,
    /// Where it takes checkpoints.
    pub url: Option<String>,
}

#[derive(Clone, Debug)]
enum Named {
    Witness(NoteKey),
    Group { needed: usize, members: Vec<usize> },
}

/// What a policy's witnesses say of a checkpoint.
pub struct Cosigned<'a> {
    /// Those that have signed it.
    pub names: Vec<&'a str>,
    /// By when enough of them had. A policy that needs nobody takes any one.
    pub at: Option<Instant>,
    pub meets_quorum: bool,
}

impl Policy {
    pub const MAX_BYTES: u64 = 1 << 20;

    /// Reads a policy as people save it, which may be with a byte order mark or carriage returns.
    pub fn parse(bytes: &[u8]) -> Result<Self, Invalid> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let mut policy = Self::default();
        let mut quorums = 0;
        for (number, line) in (1..).zip(text.split('\n')) {
            let words: Vec<_> = line.split([' ', '\t', '\r']).filter(|word| !word.is_empty()).collect();
            if words.first() == Some(&"quorum") {
                quorums += 1;
            }
            policy.add_line(&words).map_err(|problem| Invalid(format!("line {number}: {problem}")))?;
        }
        if quorums != 1 {
            return Err(Invalid::new("a policy needs exactly one line `quorum NAME`"));
        }
        Ok(policy)
    }

    pub fn witnesses(&self) -> &[Witness] {
        &self.witnesses
    }

    /// Whether one of its logs signed this checkpoint. One that lists no log leaves that to the trust file.
    pub fn accepts_log_of(&self, note: &str) -> bool {
        self.logs.is_empty() || self.logs.iter().any(|log| Checkpoint::open(note, &log.name, &log.key).is_ok())
    }

    pub fn cosigned(&self, note: &str) -> Cosigned<'_> {
        let mut names = Vec::new();
        let mut times: Vec<Option<Instant>> = Vec::new();
        for (_, named) in &self.named {
            times.push(match named {
                Named::Witness(key) => {
                    let signed_at = key.cosignature_in(note).map(|it| it.at);
                    if signed_at.is_some() {
                        names.push(&*key.name);
                    }
                    signed_at
                }
                Named::Group { needed, members } => {
                    let mut signed: Vec<_> = members.iter().filter_map(|&member| times[member]).collect();
                    signed.sort();
                    signed.get(needed - 1).copied()
                }
            });
        }

        let at = self.quorum.map_or_else(|| times.iter().flatten().min().copied(), |quorum| times[quorum]);
        Cosigned { names, at, meets_quorum: at.is_some() || self.quorum.is_none() }
    }

    fn add_line(&mut self, words: &[&str]) -> Result<(), String> {
        match *words {
            [] | ["quorum", "none"] => Ok(()),
            [first, ..] if first.starts_with('#') => Ok(()),
            ["log", key] | ["log", key, _] => self.add_log(key),
            ["witness", name, key] => self.add_witness(name, key, None),
            ["witness", name, key, url] => self.add_witness(name, key, Some(url)),
            ["group", name, needed, ref members @ ..] => self.add_group(name, needed, members),
            ["quorum", name] => self.index_of(name).map(|index| self.quorum = Some(index)),
            _ => Err("write `log KEY [URL]`, `witness NAME KEY [URL]`, `group NAME COUNT NAME…` or `quorum NAME`, \
                      with plain spaces between"
                .into()),
        }
    }

    fn add_log(&mut self, key: &str) -> Result<(), String> {
        let log = NoteKey::parse(key, ED25519).ok_or("that is no log's Ed25519 key, written as NAME+ID+KEY")?;
        if self.logs.iter().any(|other| other.key == log.key) {
            return Err("this log's key is listed already".into());
        }
        self.logs.push(log);
        Ok(())
    }

    fn add_witness(&mut self, name: &str, key: &str, url: Option<&str>) -> Result<(), String> {
        let key = NoteKey::parse(key, COSIGNATURE);
        let key = key.ok_or("that is no witness's Ed25519 cosignature key, written as NAME+ID+KEY")?;
        if self.witnesses.iter().any(|other| other.key.key == key.key) {
            return Err("this witness's key is listed already".into());
        }
        self.witnesses.push(Witness { key: key.clone(), url: url.map(str::to_owned) });
        self.define(name, Named::Witness(key))
    }

    fn add_group(&mut self, name: &str, needed: &str, names: &[&str]) -> Result<(), String> {
        let mut members = Vec::new();
        for name in names {
            let member = self.index_of(name)?;
            let has_it = |(_, it): &(_, Named)| matches!(it, Named::Group { members, .. } if members.contains(&member));
            if members.contains(&member) || self.named.iter().any(has_it) {
                return Err(format!("{name} is a member already, and may count only once"));
            }
            members.push(member);
        }

        let needed = match needed {
            "any" => Some(1),
            "all" => Some(members.len()),
            count => super::decode_number(count).map(|count| count as usize),
        };
        let needed = needed.filter(|needed| (1..=members.len()).contains(needed));
        let needed = needed.ok_or("a group needs `any`, `all`, or from 1 to as many as it has members")?;
        self.define(name, Named::Group { needed, members })
    }

    fn define(&mut self, name: &str, named: Named) -> Result<(), String> {
        if name == "none" || self.index_of(name).is_ok() {
            return Err(format!("the name {name} is taken"));
        }
        if self.named.len() == MOST_NAMES {
            return Err(format!("a policy may have {MOST_NAMES} witnesses and groups"));
        }
        self.named.push((name.to_owned(), named));
        Ok(())
    }

    fn index_of(&self, name: &str) -> Result<usize, String> {
        self.named.iter().position(|(other, _)| other == name).ok_or_else(|| format!("no earlier line defines {name}"))
    }
}
