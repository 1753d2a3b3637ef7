//! Writing nested elements in reading order, so that a page needs no tree of them.

/// Where elements go. Classes and attributes belong to the element that was opened last, and come before its content.
pub(crate) trait Output {
    fn open(&mut self, tag: &'static str);
    fn class(&mut self, class: &str);
    fn attribute(&mut self, name: &'static str, value: &str);
    /// Always text, never markup.
    fn text(&mut self, text: &str);
    fn close(&mut self, tag: &'static str);
}

/// An element that is being written. Dropping it closes it.
pub struct Element<'a> {
    output: &'a mut dyn Output,
    /// `None` for the root, which is only its content.
    tag: Option<&'static str>,
}

impl<'a> Element<'a> {
    pub(crate) fn root(output: &'a mut dyn Output) -> Self {
        Self { output, tag: None }
    }

    /// Opens a child. `name` is a tag, with any classes after dots: `section.computed.result`.
    pub(crate) fn child(&mut self, name: &'static str) -> Element<'_> {
        let mut names = name.split(['.']);
        let tag = names.next().unwrap_or_default();
        self.output.open(tag);
        names.for_each(|class| self.output.class(class));
        Element { output: self.output, tag: Some(tag) }
    }

    /// Call it before any attribute.
    pub(crate) fn class(self, class: &str) -> Self {
        self.output.class(class);
        self
    }

    pub(crate) fn attribute(self, name: &'static str, value: &str) -> Self {
        self.output.attribute(name, value);
        self
    }

    /// An attribute that is left out without a value.
    pub(crate) fn maybe(self, name: &'static str, value: Option<&str>) -> Self {
        match value {
            Some(value) => self.attribute(name, value),
            None => self,
        }
    }

    pub(crate) fn text(&mut self, text: &str) -> &mut Self {
        self.output.text(text);
        self
    }

    /// Adds a child that holds someone else's text, which keeps its own direction.
    pub(crate) fn theirs(&mut self, name: &'static str, text: &str, language: Option<&str>) -> &mut Self {
        self.child(name).maybe("lang", language).attribute("dir", "auto").text(text);
        self
    }
}

impl Drop for Element<'_> {
    fn drop(&mut self) {
        if let Some(tag) = self.tag {
            self.output.close(tag);
        }
    }
}
