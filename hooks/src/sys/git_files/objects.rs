//! Objects, loose or packed. `gitformat-pack(5)` has the formats.

use std::cell::{Cell, OnceCell};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use flate2::bufread::ZlibDecoder;

use crate::hash::hex;
use crate::sys::os::FileExt;
use crate::sys::{files, os_text};

pub type Id = [u8; 20];
/// The mode and id of each entry, by its name.
pub type Tree = BTreeMap<Vec<u8>, (u32, Id)>;

pub const FOLDER_MODE: u32 = 0o040000;
pub const SUBMODULE_MODE: u32 = 0o160000;
/// Past these, git is the faster. They also bound what a hostile repository can make us do.
const LARGEST_OBJECT: usize = 1 << 20;
const MOST_READS: usize = 400;
const MOST_PACKS: usize = 100;

pub struct Commit {
    pub tree: Id,
    pub parents: Vec<Id>,
    pub subject: String,
}

pub struct Objects {
    folder: PathBuf,
    /// The path of each pack, and its index.
    packs: OnceCell<Vec<(PathBuf, File)>>,
    reads_left: Cell<usize>,
}

/// By its number in a pack.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Commit = 1,
    Tree = 2,
    Blob = 3,
    Tag = 4,
}

impl Kind {
    const ALL: [Kind; 4] = [Kind::Commit, Kind::Tree, Kind::Blob, Kind::Tag];

    pub fn name(self) -> &'static str {
        match self {
            Kind::Commit => "commit",
            Kind::Tree => "tree",
            Kind::Blob => "blob",
            Kind::Tag => "tag",
        }
    }
}

impl Objects {
    pub fn in_folder(folder: PathBuf) -> Self {
        Objects { folder, packs: OnceCell::new(), reads_left: Cell::new(MOST_READS) }
    }

    /// False if it was not found, though git may have it elsewhere.
    pub fn contains(&self, id: &Id) -> bool {
        self.count_read().is_some() && (self.loose_path(id).is_file() || self.locate(id).is_some())
    }

    /// `id` may be that of a tag on it.
    pub fn commit(&self, id: &Id) -> Option<Commit> {
        let (kind, bytes) = self.read(id)?;
        let text = os_text::from_bytes(&bytes);
        let (header, message) = text.split_once("\n\n").unwrap_or((&text, ""));
        let ids = |key| header.lines().filter_map(move |line| parse_id(line.strip_prefix(key)?.as_bytes()));
        if kind == Kind::Tag {
            return self.commit(&ids("object ").next()?);
        }
        let subject: Vec<_> = message.trim_start_matches('\n').lines().take_while(|line| !line.is_empty()).collect();
        let tree = ids("tree ").next().filter(|_| kind == Kind::Commit)?;
        Some(Commit { tree, parents: ids("parent ").collect(), subject: subject.join(" ") })
    }

    pub fn tree(&self, id: &Id) -> Option<Tree> {
        let (_, bytes) = self.read(id).filter(|(kind, _)| *kind == Kind::Tree)?;
        let (mut rest, mut entries) = (&bytes[..], Vec::new());
        while !rest.is_empty() {
            let mode = u32::from_str_radix(str::from_utf8(take_until(&mut rest, b' ')?).ok()?, 8).ok()?;
            let name = take_until(&mut rest, 0)?;
            entries.push((name.to_vec(), (mode, take(&mut rest)?)));
        }
        Some(Tree::from_iter(entries))
    }

    fn count_read(&self) -> Option<()> {
        self.reads_left.set(self.reads_left.get().checked_sub(1)?);
        Some(())
    }

    fn loose_path(&self, id: &Id) -> PathBuf {
        let name = hex(id);
        self.folder.join(&name[..2]).join(&name[2..])
    }

    pub fn read(&self, id: &Id) -> Option<(Kind, Vec<u8>)> {
        let Ok((file, _)) = files::open(&self.loose_path(id)) else {
            let (pack, offset) = self.locate(id)?;
            return self.read_packed(&files::open(pack).ok()?.0, offset);
        };
        self.count_read()?;
        let bytes = inflate(BufReader::new(&file))?;
        let mut content = &bytes[..];
        let name = take_until(&mut content, b' ')?;
        let kind = Kind::ALL.into_iter().find(|kind| kind.name().as_bytes() == name)?;
        take_until(&mut content, 0)?;
        Some((kind, content.to_vec()))
    }

    fn locate(&self, id: &Id) -> Option<(&Path, u64)> {
        let packs = self.packs.get_or_init(|| {
            let paths = fs::read_dir(self.folder.join("pack")).into_iter().flatten().flatten().map(|it| it.path());
            let indexes = paths.filter(|path| path.extension().is_some_and(|it| it == "idx")).take(MOST_PACKS);
            indexes.filter_map(|path| Some((path.with_extension("pack"), files::open(&path).ok()?.0))).collect()
        });
        packs.iter().find_map(|(pack, index)| Some((&**pack, offset_in(index, id)?)))
    }

    fn read_packed(&self, mut pack: &File, offset: u64) -> Option<(Kind, Vec<u8>)> {
        const DELTA_BY_OFFSET: u8 = 6;
        const DELTA_BY_ID: u8 = 7;
        self.count_read()?;
        pack.seek(SeekFrom::Start(offset)).ok()?;
        let mut reader = BufReader::new(pack);
        let [first] = take(&mut reader)?;
        if first & 0x80 != 0 {
            take_size(&mut reader)?;
        }
        let (delta, (kind, base)) = match first >> 4 & 7 {
            DELTA_BY_OFFSET => {
                let base = offset.checked_sub(take_offset(&mut reader)?)?;
                (inflate(reader)?, self.read_packed(pack, base)?)
            }
            DELTA_BY_ID => {
                let base = take(&mut reader)?;
                (inflate(reader)?, self.read(&base)?)
            }
            number => return Some((Kind::ALL.into_iter().find(|kind| *kind as u8 == number)?, inflate(reader)?)),
        };
        Some((kind, patched(&base, &delta)?))
    }
}

/// Where a pack has `id`, by its index of version 2.
fn offset_in(index: &File, id: &Id) -> Option<u64> {
    const COUNTS: u64 = 8;
    const IDS: u64 = COUNTS + 4 * 256;
    const IS_LARGE: u64 = 1 << 31;
    let word = |at| Some(u64::from(u32::from_be_bytes(read_at(index, at)?)));
    let count_up_to = |first_byte: u8| word(COUNTS + 4 * u64::from(first_byte));
    read_at(index, 0).filter(|header| header == b"\xfftOc\0\0\0\x02")?;
    let (mut low, mut high) = (id[0].checked_sub(1).map_or(Some(0), count_up_to)?, count_up_to(id[0])?);
    while low < high {
        let middle = low.midpoint(high);
        match read_at::<20>(index, IDS + 20 * middle)?.cmp(id) {
            std::cmp::Ordering::Less => low = middle + 1,
            std::cmp::Ordering::Greater => high = middle,
            std::cmp::Ordering::Equal => {
                let count = count_up_to(u8::MAX)?;
                let offsets = IDS + (20 + 4) * count;
                let offset = word(offsets + 4 * middle)?;
                let Some(large) = offset.checked_sub(IS_LARGE) else { return Some(offset) };
                return read_at(index, offsets + 4 * count + 8 * large).map(u64::from_be_bytes);
            }
        }
    }
    None
}

fn patched(base: &[u8], mut delta: &[u8]) -> Option<Vec<u8>> {
    let (base_size, size) = (take_size(&mut delta)?, take_size(&mut delta)?);
    let mut bytes = Vec::new();
    while let Some([command]) = take(&mut delta).filter(|_| bytes.len() <= LARGEST_OBJECT) {
        if command & 0x80 == 0 {
            bytes.extend(delta.split_off(..usize::from(command))?);
            continue;
        }
        // Each of its other bits says whether one byte of the start or the length follows.
        let mut numbers = [0; 8];
        for bit in (0..7).filter(|bit| command >> bit & 1 == 1) {
            [numbers[bit]] = take(&mut delta)?;
        }
        let numbers = u64::from_le_bytes(numbers);
        let (start, length) = (numbers as u32 as usize, (numbers >> 32) as usize);
        bytes.extend(base.get(start..)?.get(..if length == 0 { 0x10000 } else { length })?);
    }
    (base.len() as u64 == base_size && bytes.len() as u64 == size).then_some(bytes)
}

fn inflate(reader: BufReader<&File>) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    ZlibDecoder::new(reader).take(LARGEST_OBJECT as u64).read_to_end(&mut bytes).ok()?;
    (bytes.len() < LARGEST_OBJECT).then_some(bytes)
}

pub fn parse_id(text: &[u8]) -> Option<Id> {
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let byte = |pair: &[u8]| Some((digit(pair.first()?)? << 4 | digit(pair.get(1)?)?) as u8);
    text.chunks(2).map(byte).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn read_at<const N: usize>(file: &File, at: u64) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact_at(&mut bytes, at).ok().map(|()| bytes)
}

pub fn take<const N: usize>(reader: &mut impl Read) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    reader.read_exact(&mut bytes).ok().map(|()| bytes)
}

/// Also takes `end`, but does not return it.
pub fn take_until<'a>(bytes: &mut &'a [u8], end: u8) -> Option<&'a [u8]> {
    let (before, after) = bytes.split_at(memchr::memchr(end, bytes)?);
    *bytes = &after[1..];
    Some(before)
}

/// A number in git's "size encoding".
fn take_size(reader: &mut impl Read) -> Option<u64> {
    let mut size = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let [byte] = take(reader)?;
        size |= u64::from(byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            return Some(size);
        }
    }
    None
}

/// A number in git's "offset encoding".
pub fn take_offset(reader: &mut impl Read) -> Option<u64> {
    let mut offset = 0u64;
    loop {
        let [byte] = take(reader)?;
        offset |= u64::from(byte & 0x7f);
        if byte & 0x80 == 0 {
            return Some(offset);
        }
        offset = offset.checked_add(1)?.checked_mul(0x80)?;
    }
}
