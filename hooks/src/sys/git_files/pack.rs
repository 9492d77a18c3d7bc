//! Packing the few commits of one turn, which takes less time than starting `git pack-objects`.

use std::collections::BTreeSet;
use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY as SHA1, digest};

use super::GitFiles;
use super::objects::{FOLDER_MODE, Id, Objects, SUBMODULE_MODE, Tree, parse_id};

/// Past these, git is the faster, and its deltas save room.
const MOST_COMMITS: usize = 8;
const MOST_OBJECTS: usize = 64;
const MOST_BYTES: usize = 256 << 10;

impl GitFiles {
    /// A pack of what `tips` add to `bases`. `None` unless each is one of those, or a few commits on top of them.
    pub fn pack<'a>(&self, tips: impl Iterator<Item = &'a str>, bases: &[String]) -> Option<Vec<u8>> {
        let bases: BTreeSet<Id> = bases.iter().map(|id| parse_id(id.as_bytes())).collect::<Option<_>>()?;
        let mut pending: Vec<Id> = tips.map(|id| parse_id(id.as_bytes())).collect::<Option<_>>()?;
        let (mut commits, mut contents) = (BTreeSet::new(), BTreeSet::new());
        while let Some(id) = pending.pop() {
            if bases.contains(&id) || !commits.insert(id) {
                continue;
            }
            let commit = self.objects.commit(&id).filter(|_| commits.len() <= MOST_COMMITS)?;
            let parent = self.objects.commit(commit.parents.first()?)?;
            contents.extend(added(&self.objects, commit.tree, parent.tree)?);
            pending.extend(commit.parents);
        }
        contents.append(&mut commits);
        encode(&self.objects, &contents)
    }
}

/// The trees and files in `new` that `old` does not have at the same path.
fn added(objects: &Objects, new: Id, old: Id) -> Option<Vec<Id>> {
    let (mut added, mut pending) = (Vec::new(), Vec::from_iter((new != old).then_some((new, Some(old)))));
    while let Some((new, old)) = pending.pop() {
        added.push(new);
        let old = old.map_or(Some(Tree::new()), |old| objects.tree(&old))?;
        for (name, (mode, id)) in objects.tree(&new).filter(|_| added.len() <= MOST_OBJECTS)? {
            match old.get(&name) {
                Some(same) if *same == (mode, id) => {}
                _ if mode == SUBMODULE_MODE => {}
                Some((FOLDER_MODE, old)) if mode == FOLDER_MODE => pending.push((id, Some(*old))),
                _ if mode == FOLDER_MODE => pending.push((id, None)),
                _ => added.push(id),
            }
        }
    }
    Some(added)
}

fn encode(objects: &Objects, ids: &BTreeSet<Id>) -> Option<Vec<u8>> {
    let count = (ids.len() <= MOST_OBJECTS).then_some(ids.len() as u32)?;
    let (mut pack, mut room) = ([*b"PACK", 2u32.to_be_bytes(), count.to_be_bytes()].concat(), MOST_BYTES);
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    for id in ids {
        let (kind, bytes) = objects.read(id)?;
        room = room.checked_sub(bytes.len())?;
        // Damage would otherwise show only at `undo`.
        if digest(&SHA1, &[format!("{} {}\0", kind.name(), bytes.len()).as_bytes(), &bytes].concat()).as_ref() != id {
            return None;
        }
        let (mut byte, mut size_left) = ((kind as u8) << 4 | bytes.len() as u8 & 0x0f, bytes.len() >> 4);
        while size_left > 0 {
            pack.push(byte | 0x80);
            (byte, size_left) = (size_left as u8 & 0x7f, size_left >> 7);
        }
        pack.push(byte);
        encoder.write_all(&bytes).ok()?;
        pack.extend(encoder.reset(Vec::new()).ok()?);
    }
    pack.extend(digest(&SHA1, &pack).as_ref());
    Some(pack)
}
