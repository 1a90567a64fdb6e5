//! A crate's modules as its sources declare them, without the code that is only for tests.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, ImplItem, Item, UseTree, Visibility};

/// A path's segments. A module's own starts at the crate's root, which has none.
pub type Segments = Vec<String>;

#[derive(Default)]
pub struct Module {
    /// Each name that a `use` brings in, and the path that it stands for.
    imports: Vec<(String, Segments)>,
    globs: Vec<Segments>,
    /// Every path that its code spells out, in a `use`, inline or in a macro.
    pub mentions: BTreeSet<Segments>,
    /// Its `pub` types and traits.
    pub types: BTreeSet<String>,
}

pub struct Crate {
    pub modules: BTreeMap<Segments, Module>,
}

impl Crate {
    /// Reads `lib.rs` in this folder, and all under it.
    pub fn read(folder: &Path) -> Self {
        let mut all = Self { modules: BTreeMap::new() };
        all.add(folder, Vec::new(), &items_of(&folder.join("lib.rs")));
        all
    }

    fn add(&mut self, folder: &Path, path: Segments, items: &[Item]) {
        let mut module = Module::default();
        for item in items.iter().filter(|item| !is_for_tests(attributes(item))) {
            let Item::Mod(child) = item else {
                module.visit_item(item);
                continue;
            };
            let name = child.ident.to_string();
            let (inner, file) = (folder.join(&name), folder.join(format!("{name}.rs")));
            let items = match &child.content {
                Some((_, items)) => items.clone(),
                None => items_of(&if file.exists() { file } else { inner.join("mod.rs") }),
            };
            self.add(&inner, [&path[..], &[name]].concat(), &items);
        }
        self.modules.insert(path, module);
    }

    /// The modules that a path in `from` depends on: its item's home, and each that passes the item on.
    pub fn reached(&self, from: &[String], path: &[String]) -> BTreeSet<Segments> {
        let (mut reached, mut seen) = (BTreeSet::new(), BTreeSet::new());
        let mut open = vec![(from.to_vec(), path.to_vec())];
        while let Some((here, path)) = open.pop() {
            if !seen.insert((here.clone(), path.clone())) {
                continue;
            }
            let Some((first, rest)) = path.split_first() else {
                reached.insert(here);
                continue;
            };
            let child = [&here[..], std::slice::from_ref(first)].concat();
            match first.as_str() {
                "crate" => open.push((Vec::new(), rest.into())),
                "self" => open.push((here, rest.into())),
                "super" => open.push((here[..here.len() - 1].into(), rest.into())),
                _ if self.modules.contains_key(&child) => open.push((child, rest.into())),
                _ => {
                    let module = &self.modules[&here];
                    // `use log::log` names another crate, and not itself.
                    let imports =
                        module.imports.iter().filter(|(name, full)| name == first && full[0] != *first);
                    open.extend(imports.map(|(_, full)| (here.clone(), [full, rest].concat())));
                    // Only the parent's glob can lead on to a sibling. Any other is an edge already.
                    if module.globs.iter().any(|glob| glob == &["super"]) {
                        open.push((here[..here.len() - 1].into(), path.clone()));
                    }
                    reached.insert(here);
                }
            }
        }
        reached
    }
}

fn items_of(file: &Path) -> Vec<Item> {
    let text = fs::read_to_string(file).unwrap_or_else(|cause| panic!("{}: {cause}", file.display()));
    syn::parse_file(&text).unwrap().items
}

fn attributes(item: &Item) -> &[Attribute] {
    macro_rules! of {
        ($($kind:ident)*) => {
            match item {
                $(Item::$kind(item) => &item.attrs,)*
                _ => &[],
            }
        };
    }
    of!(Const Enum Fn Impl Macro Mod Static Struct Trait Type Union Use)
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    let lists = attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    lists.filter(|list| list.path.is_ident("cfg")).any(|list| list.tokens.to_string() == "test")
}

impl Module {
    fn import(&mut self, mut path: Segments, tree: &UseTree) {
        let (last, alias) = match tree {
            UseTree::Path(start) => {
                return self.import([path, vec![start.ident.to_string()]].concat(), &start.tree);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.import(path.clone(), tree));
            }
            UseTree::Glob(_) => {
                self.mentions.insert(path.clone());
                return self.globs.push(path);
            }
            UseTree::Name(name) => (&name.ident, None),
            UseTree::Rename(rename) => (&rename.ident, Some(rename.rename.to_string())),
        };
        path.extend((last != "self").then(|| last.to_string()));
        self.mentions.insert(path.clone());
        self.imports.push((alias.unwrap_or_else(|| path[path.len() - 1].clone()), path));
    }

    /// A macro's tokens aren't parsed, so its paths and its types are known by their looks.
    fn scan(&mut self, tokens: TokenStream) {
        let word = |token: &TokenTree| match token {
            TokenTree::Group(group) if group.stream().to_string() != "crate" => String::new(),
            other => other.to_string(),
        };
        let words: Vec<_> = tokens.clone().into_iter().map(|token| word(&token)).collect();
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let is_name = |word: &str| word.starts_with(|c: char| c.is_alphabetic());
        let mut rest = &words[..];
        while let [first, after @ ..] = rest {
            if let ["pub", "struct" | "enum" | "trait" | "type", name, ..] = rest
                && is_name(name)
            {
                self.types.insert(name.to_string());
            }
            let mut path = vec![first.to_string()];
            rest = after;
            while let [":", ":", next, after @ ..] = rest {
                path.push(next.to_string());
                rest = after;
            }
            self.mentions.extend((path.len() > 1).then_some(path));
        }
        for token in tokens {
            if let TokenTree::Group(group) = token {
                self.scan(group.stream());
            }
        }
    }

    /// Finds `Name { … }` after nothing but attributes, as a macro that declares a type of that name takes it.
    fn scan_declaration(&mut self, tokens: TokenStream) {
        let mut tokens = tokens.into_iter().skip_while(|token| !matches!(token, TokenTree::Ident(_)));
        if let [Some(TokenTree::Ident(name)), Some(TokenTree::Group(body))] = [tokens.next(), tokens.next()]
            && body.delimiter() == Delimiter::Brace
            && name.to_string().starts_with(char::is_uppercase)
        {
            self.types.insert(name.to_string());
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        if is_for_tests(attributes(item)) {
            return;
        }
        let declared = match item {
            Item::Use(import) => return self.import(Vec::new(), &import.tree),
            Item::Struct(item) => Some((&item.vis, &item.ident)),
            Item::Enum(item) => Some((&item.vis, &item.ident)),
            Item::Trait(item) => Some((&item.vis, &item.ident)),
            Item::Type(item) => Some((&item.vis, &item.ident)),
            Item::Union(item) => Some((&item.vis, &item.ident)),
            Item::Macro(item) => {
                self.scan_declaration(item.mac.tokens.clone());
                None
            }
            _ => None,
        };
        let public = declared.filter(|(visibility, _)| matches!(visibility, Visibility::Public(_)));
        self.types.extend(public.map(|(_, name)| name.to_string()));
        visit::visit_item(self, item);
    }

    fn visit_impl_item(&mut self, item: &ImplItem) {
        if !matches!(item, ImplItem::Fn(function) if is_for_tests(&function.attrs)) {
            visit::visit_impl_item(self, item);
        }
    }

    fn visit_visibility(&mut self, _: &Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        // A lone name is a variable, or has come through a `use`.
        if path.segments.len() > 1 || !self.globs.is_empty() && is_type_name(path) {
            self.mentions.insert(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.scan(call.tokens.clone());
        visit::visit_macro(self, call);
    }
}

fn is_type_name(path: &syn::Path) -> bool {
    path.segments[0].ident.to_string().starts_with(char::is_uppercase)
}
