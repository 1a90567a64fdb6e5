//! The shape of the sources: modules depend on each other one way, and one name means one public type.

mod sources;

use std::collections::{BTreeMap, BTreeSet};

use sources::{Crate, Segments};

use crate::support::{Sandbox, root};

fn workspace() -> [(&'static str, Crate); 4] {
    ["hdl", "sim", "constraints", "host"].map(|name| (name, Crate::read(&root().join(name).join("src"))))
}

/// For each module, the siblings that it or anything under it uses, each with one place that does.
fn uses(sources: &Crate) -> BTreeMap<Segments, BTreeMap<Segments, String>> {
    let mut uses = BTreeMap::<_, BTreeMap<_, _>>::new();
    for (from, module) in &sources.modules {
        for path in &module.mentions {
            for to in sources.reached(from, path) {
                if let Some(fork) = from.iter().zip(&to).position(|(a, b)| a != b) {
                    let place = || format!("{} uses {}", from.join("::"), path.join("::"));
                    uses.entry(from[..=fork].into())
                        .or_default()
                        .entry(to[..=fork].into())
                        .or_insert_with(place);
                }
            }
        }
    }
    uses
}

/// The shortest circle through each module that is on one, as the places that make it.
fn circles(sources: &Crate) -> Vec<String> {
    let uses = uses(sources);
    let shortest = |start: &Segments| {
        let (mut trails, mut seen) = (vec![(start, Vec::new())], BTreeSet::new());
        while !trails.is_empty() {
            let (here, trail) = trails.remove(0);
            for (next, place) in uses.get(here).into_iter().flatten() {
                let trail = [&trail[..], &[place.as_str()]].concat();
                if next == start {
                    return Some(trail);
                }
                trails.extend(seen.insert(next).then_some((next, trail)));
            }
        }
        None
    };
    let circles: BTreeSet<BTreeSet<_>> = uses.keys().filter_map(shortest).map(BTreeSet::from_iter).collect();
    circles.into_iter().map(|places| Vec::from_iter(places).join("; ")).collect()
}

/// Each name that several public types have, with their modules.
fn namesakes(crates: &[(&str, Crate)]) -> Vec<String> {
    let mut homes = BTreeMap::<_, Vec<_>>::new();
    for (name, sources) in crates {
        for (path, module) in &sources.modules {
            for type_name in &module.types {
                homes
                    .entry(type_name)
                    .or_default()
                    .push([&[name.to_string()], &path[..]].concat().join("::"));
            }
        }
    }
    homes.retain(|_, homes| homes.len() > 1);
    homes.into_iter().map(|(name, homes)| format!("{name} in {}", homes.join(" and "))).collect()
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let of_crate =
        |(name, sources)| circles(&sources).into_iter().map(move |circle| format!("{name}: {circle}"));
    let found: Vec<_> = workspace().into_iter().flat_map(of_crate).collect();
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

#[test]
fn no_two_public_types_have_one_name() {
    let found = namesakes(&workspace());
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

#[test]
fn only_the_command_line_uses_clap() {
    let host = Crate::read(&root().join("host/src"));
    let users =
        host.modules.iter().filter(|(_, module)| module.mentions.iter().any(|path| path[0] == "clap"));
    assert_eq!(BTreeSet::from_iter(users.map(|(path, _)| &path[0])), BTreeSet::from([&"cli".to_string()]));
}

/// A crate in which `a` uses `b`, and `b::inner` has this code.
fn planted(code: &str) -> Crate {
    let sandbox = Sandbox::new();
    sandbox.write("lib.rs", "mod a; mod b; mod c { use crate::a::A; } pub use a::{A, A as Other};");
    sandbox.write("a.rs", "use crate::b::B; pub struct A(B);");
    sandbox
        .write("b/mod.rs", "mod inner; mod twin { use super::inner::X; } pub(crate) struct B; use twin::T;");
    sandbox.write("b/inner.rs", code);
    Crate::read(&sandbox.path(""))
}

#[test]
fn a_planted_circle_is_found_however_it_is_spelt() {
    for code in [
        "use crate::a::A;",
        "use crate::{b::B, a::{self}};",
        "use crate::a::*;",
        "use crate::Other;",
        "use crate::c;",
        "fn f() -> Vec<crate::A> {}",
        "fn f() { use super::super::a; }",
        "fn f() { println!(\"{}\", (crate::A::NAME)); }",
        "macro_rules! m { () => { $crate::A } }",
        "use super::twin;",
        "use super::T;",
        "use super::*; struct S(T);",
    ] {
        assert_eq!(circles(&planted(code)).len(), 1, "{code}");
    }
    assert_eq!(circles(&planted("use crate::A;")), ["a uses crate::b::B; b::inner uses crate::A"]);
    for code in [
        "use super::B; use other::a::A;",
        "#[cfg(test)] use crate::A;",
        "#[cfg(test)] mod tests { use crate::A; }",
        "impl S { #[cfg(test)] fn f(_: crate::A) {} }",
        "/// See [`crate::A`].\nfn f() {}",
    ] {
        assert_eq!(circles(&planted(code)), [""; 0], "{code}");
    }
}

#[test]
fn a_planted_namesake_is_found() {
    for code in [
        "pub struct A;",
        "pub enum A {}",
        "pub trait A {}",
        "pub type A = u8;",
        "macro_rules! m { () => { pub struct A; } }",
        "choice! { /** Doc. */ A { One } }",
    ] {
        assert_eq!(namesakes(&[("it", planted(code))]), ["A in it::a and it::b::inner"], "{code}");
    }
    for code in [
        "pub struct Other;",
        "struct A;",
        "pub(crate) enum A {}",
        "macro_rules! m { () => { pub(crate) struct A; } }",
        "impl T for S { type A = u8; }",
        "#[cfg(test)] pub struct A;",
    ] {
        assert_eq!(namesakes(&[("it", planted(code))]), [""; 0], "{code}");
    }
    assert_eq!(namesakes(&[("one", planted("")), ("two", planted(""))]).len(), 1);
}
