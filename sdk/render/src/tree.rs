//! Elements as a tree, with as much of each as plain text needs.

use crate::{Element, Output};

#[derive(Default)]
pub struct Node {
    pub tag: &'static str,
    classes: Vec<String>,
    pub href: Option<String>,
    pub children: Vec<Part>,
}

pub enum Part {
    Text(String),
    Element(Node),
}

/// What `write` lays out.
pub fn of(write: impl FnOnce(&mut Element)) -> Vec<Part> {
    let mut tree = Tree::default();
    write(&mut Element::root(&mut tree));
    tree.innermost.children
}

impl Node {
    pub fn has_class(&self, class: &str) -> bool {
        self.classes.iter().any(|own| own == class)
    }
}

/// The elements that are still open.
#[derive(Default)]
struct Tree {
    outer: Vec<Node>,
    innermost: Node,
}

impl Output for Tree {
    fn open(&mut self, tag: &'static str) {
        self.outer.push(std::mem::replace(&mut self.innermost, Node { tag, ..Node::default() }));
    }

    fn class(&mut self, class: &str) {
        self.innermost.classes.push(class.to_owned());
    }

    fn attribute(&mut self, name: &'static str, value: &str) {
        if name == "href" {
            self.innermost.href = Some(value.to_owned());
        }
    }

    fn text(&mut self, text: &str) {
        self.innermost.children.push(Part::Text(text.to_owned()));
    }

    fn close(&mut self, _: &'static str) {
        let closed = std::mem::replace(&mut self.innermost, self.outer.pop().expect("it was opened"));
        self.innermost.children.push(Part::Element(closed));
    }
}
