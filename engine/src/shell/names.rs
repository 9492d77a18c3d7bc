//! A sorted map whose copies share what they have in common.
//!
//! Every branch, subshell and function call copies the shell. With a `BTreeMap`, a script that
//! defines things as it goes takes quadratic time and memory. This is a treap whose priorities are
//! hashes of the names, so equal maps have equal shapes, and comparing them skips what they share.

use std::cmp::Ordering;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

#[derive(Clone, Debug)]
pub struct Names<V> {
    root: Link<V>,
    length: usize,
    /// The entries' hashes combined, which tells unequal maps apart at once.
    digest: u64,
}

type Link<V> = Option<Rc<Node<V>>>;

#[derive(Clone, Debug)]
struct Node<V> {
    entry: Rc<(String, V)>,
    priority: u64,
    less: Link<V>,
    greater: Link<V>,
}

fn hashed(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl<V> Default for Names<V> {
    fn default() -> Self {
        Names { root: None, length: 0, digest: 0 }
    }
}

impl<V: Clone + Hash> Names<V> {
    pub fn len(&self) -> usize {
        self.length
    }

    pub fn get(&self, name: &str) -> Option<&V> {
        self.node(name).map(|node| &node.entry.1)
    }

    fn node(&self, name: &str) -> Option<&Node<V>> {
        let mut node = self.root.as_deref()?;
        loop {
            node = match name.cmp(&node.entry.0) {
                Ordering::Equal => return Some(node),
                Ordering::Less => node.less.as_deref()?,
                Ordering::Greater => node.greater.as_deref()?,
            };
        }
    }

    pub fn contains_key(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn insert(&mut self, name: String, value: V) {
        let (less, greater) = self.split_off(&name);
        let (priority, entry) = (hashed(&name), Rc::new((name, value)));
        (self.length, self.digest) = (self.length + 1, self.digest ^ hashed(&entry));
        self.root = join(join(less, Some(Rc::new(Node { entry, priority, less: None, greater: None }))), greater);
    }

    pub fn remove(&mut self, name: &str) {
        let (less, greater) = self.split_off(name);
        self.root = join(less, greater);
    }

    /// Takes out the entries on either side of `name`, and drops its own.
    fn split_off(&mut self, name: &str) -> (Link<V>, Link<V>) {
        if let Some(old) = self.get(name) {
            (self.length, self.digest) = (self.length - 1, self.digest ^ hashed((name, old)));
        }
        split(self.root.take(), name)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&String, &V)> + Clone {
        let (mut above, mut next) = (Vec::new(), self.root.as_deref());
        std::iter::from_fn(move || {
            above.extend(std::iter::successors(next, |node| node.less.as_deref()));
            let node = above.pop()?;
            next = node.greater.as_deref();
            Some((&node.entry.0, &node.entry.1))
        })
    }

    /// Every entry that `other` lacks or has otherwise, among few more if the two are copies of one map.
    pub fn unshared_with(&self, other: &Self) -> Vec<(&String, &V)> {
        let (mut entries, mut waiting) = (Vec::new(), Vec::from_iter(self.root.as_deref()));
        while let Some(node) = waiting.pop() {
            if !other.node(&node.entry.0).is_some_and(|theirs| std::ptr::eq(node, theirs)) {
                entries.push((&node.entry.0, &node.entry.1));
                waiting.extend([node.less.as_deref(), node.greater.as_deref()].into_iter().flatten());
            }
        }
        entries
    }

    pub fn keys(&self) -> impl Iterator<Item = &String> + Clone {
        self.iter().map(|(name, _)| name)
    }
}

fn split<V: Clone>(tree: Link<V>, name: &str) -> (Link<V>, Link<V>) {
    let Some(mut top) = tree else { return (None, None) };
    let node = Rc::make_mut(&mut top);
    let rest;
    match name.cmp(&node.entry.0) {
        Ordering::Equal => (node.less.take(), node.greater.take()),
        Ordering::Less => {
            (rest, node.less) = split(node.less.take(), name);
            (rest, Some(top))
        }
        Ordering::Greater => {
            (node.greater, rest) = split(node.greater.take(), name);
            (Some(top), rest)
        }
    }
}

fn join<V: Clone>(less: Link<V>, greater: Link<V>) -> Link<V> {
    match (less, greater) {
        (Some(mut top), Some(greater)) if top.priority >= greater.priority => {
            let node = Rc::make_mut(&mut top);
            node.greater = join(node.greater.take(), Some(greater));
            Some(top)
        }
        (Some(less), Some(mut top)) => {
            let node = Rc::make_mut(&mut top);
            node.less = join(Some(less), node.less.take());
            Some(top)
        }
        (only, None) | (None, only) => only,
    }
}

fn are_equal<V: PartialEq>(a: &Link<V>, b: &Link<V>) -> bool {
    let (Some(a), Some(b)) = (a, b) else { return a.is_none() && b.is_none() };
    Rc::ptr_eq(a, b)
        || ((Rc::ptr_eq(&a.entry, &b.entry) || a.entry == b.entry)
            && are_equal(&a.less, &b.less)
            && are_equal(&a.greater, &b.greater))
}

impl<V: PartialEq> PartialEq for Names<V> {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest && are_equal(&self.root, &other.root)
    }
}

impl<V: Clone + Hash> Extend<(String, V)> for Names<V> {
    fn extend<Entries: IntoIterator<Item = (String, V)>>(&mut self, entries: Entries) {
        entries.into_iter().for_each(|(name, value)| self.insert(name, value));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::Names;

    #[test]
    fn every_copy_behaves_as_a_btree_map_of_its_own() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut copies = vec![(Names::default(), BTreeMap::new())];
        for _ in 0..1000 {
            let (mut names, mut model) = copies[rng.usize(copies.len().saturating_sub(3)..copies.len())].clone();
            let (name, value) = (rng.u8(..12).to_string(), rng.u8(..3));
            if value == 0 {
                names.remove(&name);
                model.remove(&name);
            } else {
                names.insert(name.clone(), value);
                model.insert(name, value);
            }
            copies.push((names, model));
        }
        for (names, model) in &copies {
            assert!(names.iter().eq(model) && names.len() == model.len() && names.get("7") == model.get("7"));
            assert!(copies.iter().all(|(other_names, other_model)| (names == other_names) == (model == other_model)));
            let (last_names, last_model) = copies.last().unwrap();
            let unshared = names.unshared_with(last_names);
            assert!(model.iter().all(|entry| last_model.get(entry.0) == Some(entry.1) || unshared.contains(&entry)));
            assert_eq!(names.unshared_with(&names.clone()), []);
        }
    }
}
