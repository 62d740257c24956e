//! The zip archive that holds a Word document's parts.

use std::io::{Cursor, Read};

use zip::ZipArchive;
use zip::result::ZipError;

use super::super::{Format, ReadError, decode};
use super::xml::{Element, each_element};

/// How encrypted Office files, and those from before 2007, begin.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

pub(super) struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    unpacked: u64,
}

/// One part's reference to another.
pub(super) struct Link {
    /// The last word of the relationship's type, such as `footnotes`.
    pub kind: String,
    pub part: String,
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, ReadError> {
        if bytes.starts_with(COMPOUND_FILE) {
            return Err(ReadError::LockedWord);
        }
        Ok(Self { archive: ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?, unpacked: 0 })
    }

    /// The links from a part, or from the package itself if `part` is empty.
    pub fn links(&mut self, part: &str) -> Result<Vec<Link>, ReadError> {
        let (folder, name) = part.split_at(part.rfind('/').map_or(0, |slash| slash + 1));
        let mut links = Vec::new();
        self.each_element(&format!("{folder}_rels/{name}.rels"), 1, |link| {
            let kind = link.attribute("Type").and_then(|it| it.rsplit('/').next());
            if let (Some(kind), Some(target)) = (kind, link.attribute("Target")) {
                let part = target.strip_prefix('/').map_or(format!("{folder}{target}"), Into::into);
                links.push(Link { kind: kind.to_owned(), part });
            }
        })?;
        Ok(links)
    }

    /// Visits the elements at one depth of a part. A missing part has none.
    pub fn each_element(
        &mut self,
        part: &str,
        depth: usize,
        visit: impl FnMut(&Element),
    ) -> Result<(), ReadError> {
        let file = match self.archive.by_name(part) {
            Err(ZipError::FileNotFound) => return Ok(()),
            file => file.map_err(damaged)?,
        };
        let size = file.size();
        self.unpacked = self.unpacked.saturating_add(size);
        Format::Docx.check_size(self.unpacked)?;
        // An entry may lie about its size, so no more than that is read.
        let mut bytes = Vec::new();
        file.take(size + 1).read_to_end(&mut bytes).map_err(damaged)?;
        if bytes.len() as u64 > size {
            return Err(damaged(format!("{part} is larger than it declares")));
        }
        let xml = decode::text(&bytes, None).map_err(|_| damaged(format!("{part} is not XML")))?;
        each_element(&xml, depth, visit)
    }
}

pub(super) fn damaged(cause: impl ToString) -> ReadError {
    ReadError::damaged(Format::Docx, cause)
}
