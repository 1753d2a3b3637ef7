//! What the plugin needs to know of a canon: its relations, labels and provisions. The engine does the reasoning.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use answerd_law_ask::wording::spaced;
use answerd_law_ask::{Choice, Language, Parameter, Signature, Type, Vocabulary};
use answerd_plugin::view::{Source, is_web_address};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

/// The namespace of the engine's built-in types and functions.
pub const STANDARD: &str = "urn:law:std#";

#[derive(Default)]
pub struct Canon {
    /// As `name@version`.
    pub reference: String,
    pub namespace: String,
    pub nodes: Vec<Node>,
    by_id: BTreeMap<String, usize>,
    pub relations: Vec<Relation>,
    /// The languages in which every labelled relation has a label.
    pub languages: Vec<Language>,
    /// By id and by name.
    relation_by_name: BTreeMap<String, usize>,
    /// For each predicate, those that its rules read.
    reads: BTreeMap<String, BTreeSet<String>>,
    /// The predicates with a rule that is not strict.
    defeasible: BTreeSet<String>,
    /// The predicates whose facts the canon states itself, such as the rows of a tariff.
    asserted: BTreeSet<String>,
    /// The currencies and units that its rules name.
    pub currencies: BTreeSet<String>,
    pub units: BTreeSet<String>,
}

pub struct Relation {
    pub node: usize,
    pub signature: Signature,
}

/// The fields that we read, of a node of any kind.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Node {
    pub id: String,
    pub kind: String,
    pub package: String,
    pub anchors: Vec<String>,
    pub parameters: Vec<Declared>,
    pub variables: Vec<Variable>,
    pub strength: String,
    pub work: String,
    pub body: Option<Box<RawValue>>,
    pub head: Option<Box<RawValue>>,
    pub policy: Option<Box<RawValue>>,
    literal: Option<Box<RawValue>>,
    name: String,
    labels: Vec<Text>,
    texts: Vec<Text>,
    symbol_kind: String,
    relation_kind: String,
    variants: Vec<String>,
    edition: String,
    uri: String,
}

#[derive(Deserialize)]
pub struct Declared {
    #[serde(default)]
    name: String,
    #[serde(rename = "type")]
    pub kind: TypeName,
}

#[derive(Deserialize)]
pub struct Variable {
    pub id: String,
    #[serde(rename = "type")]
    pub kind: TypeName,
}

#[derive(Deserialize)]
pub struct TypeName {
    pub name: String,
}

#[derive(Deserialize)]
struct Text {
    language: String,
    text: String,
}

impl Canon {
    pub fn new(reference: String, namespace: String, nodes: Vec<Node>) -> Self {
        let by_id = nodes.iter().enumerate().map(|(index, node)| (node.id.clone(), index)).collect();
        let labelled = nodes.iter().filter(|node| node.symbol_kind == "relation" && !node.labels.is_empty());
        let speaks = |language: &Language| {
            labelled.clone().all(|node| node.labels.iter().any(|label| label.language.starts_with(language.tag())))
        };
        let languages = Language::ALL.into_iter().filter(speaks).collect();

        let mut canon = Self { reference, namespace, nodes, by_id, languages, ..Self::default() };
        for (index, node) in canon.nodes.iter().enumerate() {
            if node.symbol_kind == "relation" {
                // The root's nodes come first, so its names hide those of its imports, which keep their full ids.
                let name = if canon.relation_by_name.contains_key(&node.name) { &node.id } else { &node.name };
                let parameters =
                    node.parameters.iter().map(|it| Parameter::new(it.name.as_str(), canon.kind(&it.kind.name)));
                let signature = Signature { name: name.as_str().into(), parameters: parameters.collect() };
                canon.relation_by_name.extend([name, &node.id].map(|key| (key.clone(), canon.relations.len())));
                canon.relations.push(Relation { node: index, signature });
            } else if let Some(concluded) = node.concludes() {
                if node.strength != "strict" {
                    canon.defeasible.insert(concluded.clone());
                }
                let body = parsed(&node.body);
                gather("predicate", &body, canon.reads.entry(concluded).or_default());
                gather("currency", &body, &mut canon.currencies);
                gather("unit", &body, &mut canon.units);
            } else if node.kind == "assertion" {
                gather("predicate", &parsed(&node.literal), &mut canon.asserted);
            }
        }
        canon
    }

    pub fn node(&self, id: &str) -> Option<&Node> {
        self.by_id.get(id).map(|&index| &self.nodes[index])
    }

    pub fn declaration(&self, relation: usize) -> &Node {
        &self.nodes[self.relations[relation].node]
    }

    pub fn of_kind(&self, kind: &'static str) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(move |node| node.kind == kind)
    }

    /// A predicate, and all that its rules depend on.
    pub fn cone<'a>(&'a self, predicate: &'a str) -> BTreeSet<&'a str> {
        let mut reached = BTreeSet::new();
        let mut open = vec![predicate];
        while let Some(next) = open.pop() {
            if reached.insert(next) {
                open.extend(self.read_by(next));
            }
        }
        reached
    }

    /// What the rules for a predicate read directly.
    pub fn read_by(&self, predicate: &str) -> impl Iterator<Item = &str> {
        self.reads.get(predicate).into_iter().flatten().map(String::as_str)
    }

    pub fn is_derived(&self, predicate: &str) -> bool {
        self.reads.contains_key(predicate)
    }

    /// Whether it is for a case to state. Rules may also conclude such a fact, as they turn half a month into days.
    pub fn is_input(&self, predicate: &str) -> bool {
        let is_empirical = self.node(predicate).is_some_and(Node::is_empirical);
        (is_empirical || !self.is_derived(predicate)) && !self.asserted.contains(predicate)
    }

    pub fn is_defeasible(&self, predicate: &str) -> bool {
        self.defeasible.contains(predicate)
    }

    /// The provisions that a node rests on. Of several language versions, only the nearest is kept.
    pub fn provisions(&self, node: &Node, language: Language) -> Vec<&Node> {
        let all: Vec<_> = node.anchors.iter().filter_map(|anchor| self.node(anchor)).collect();
        let tongue = |fragment: &'_ Node| best(&fragment.texts, language).map(|text| text.language.clone());
        let tongues: Vec<_> = all.iter().filter_map(|fragment| tongue(fragment)).collect();
        let chosen = tongues.iter().find(|it| it.starts_with(language.tag())).or(tongues.first());
        all.into_iter().filter(|fragment| tongue(fragment).is_none_or(|it| Some(&it) == chosen)).collect()
    }

    pub fn citation(&self, node: &Node, language: Language) -> String {
        self.provisions(node, language).iter().map(|fragment| fragment.heading(language)).collect::<Vec<_>>().join("; ")
    }

    pub fn source(&self, fragment: &Node, language: Language) -> Source {
        let publication =
            self.of_kind("publication").find(|it| it.edition == fragment.edition && is_web_address(&it.uri));
        Source {
            citation: fragment.heading(language).into_owned(),
            text: best(&fragment.texts, language).map(|it| it.text.trim().to_owned()).unwrap_or_default(),
            verbatim: true,
            url: publication.map(|publication| publication.uri.clone()),
        }
    }

    pub fn kind(&self, type_name: &str) -> Type {
        match (type_name.strip_prefix(STANDARD), self.node(type_name).filter(|node| !node.variants.is_empty())) {
            (Some("Boolean"), _) => Type::Boolean,
            (Some("Integer"), _) => Type::Integer,
            (Some("Natural"), _) => Type::Natural,
            (Some("Decimal"), _) => Type::Decimal,
            (Some("Money"), _) => Type::Money(None),
            (Some("Quantity"), _) => Type::Quantity(None),
            (Some("Date"), _) => Type::Date,
            (Some("Instant"), _) => Type::Instant,
            (Some(_), _) => Type::Text,
            (None, Some(choice)) => Type::Choice(Rc::new(Choice {
                name: local(type_name).into(),
                options: choice.variants.iter().map(|it| it.as_str().into()).collect(),
            })),
            (None, None) => Type::Entity(local(type_name).into()),
        }
    }
}

impl Vocabulary for Canon {
    fn find(&self, name: &str) -> Option<usize> {
        self.relation_by_name.get(name).copied()
    }

    fn signature(&self, relation: usize) -> &Signature {
        &self.relations[relation].signature
    }

    fn names(&self) -> Vec<&str> {
        self.relations.iter().map(|relation| &*relation.signature.name).collect()
    }
}

impl Node {
    /// Whether it is a relation about the world, and not one that the law creates.
    pub fn is_empirical(&self) -> bool {
        self.relation_kind == "empirical"
    }

    pub fn label(&self, language: Language) -> Cow<'_, str> {
        best(&self.labels, language).map_or_else(|| spaced(local(&self.id)).into(), |label| label.text.as_str().into())
    }

    /// A provision without a label is known by its first line, if that is short enough to be a heading.
    fn heading(&self, language: Language) -> Cow<'_, str> {
        let first = best(&self.texts, language).and_then(|it| it.text.trim().lines().next());
        first
            .filter(|line| self.labels.is_empty() && line.chars().count() <= 160)
            .map_or_else(|| self.label(language), Cow::from)
    }

    /// The id of the predicate in a rule's head.
    pub fn concludes(&self) -> Option<String> {
        #[derive(Deserialize)]
        struct Head {
            predicate: String,
        }
        serde_json::from_str::<Head>(self.head.as_ref()?.get()).ok().map(|head| head.predicate)
    }
}

/// The part of an id after its namespace.
pub fn local(id: &str) -> &str {
    id.rsplit('#').next().unwrap_or(id)
}

pub fn parsed(raw: &Option<Box<RawValue>>) -> Value {
    raw.as_ref().and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
}

/// In the language asked for, or else the first.
fn best(texts: &[Text], language: Language) -> Option<&Text> {
    texts.iter().find(|text| text.language.starts_with(language.tag())).or(texts.first())
}

/// Collects the texts of every member of this name.
fn gather(name: &str, formula: &Value, found: &mut BTreeSet<String>) {
    found.extend(formula[name].as_str().map(str::to_owned));
    let items = formula.as_array().into_iter().flatten();
    let members = formula.as_object().into_iter().flat_map(|fields| fields.values());
    for part in items.chain(members) {
        gather(name, part, found);
    }
}
