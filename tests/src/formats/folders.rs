//! Which files a folder stands for.

use std::fs;
use std::path::Path;

use warpline::io::TableReader;

use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    tests![
        once:
            a_folder_is_read_in_natural_order_without_hidden_files,
            a_link_that_cannot_be_followed_is_an_error_unless_it_is_hidden;
    ]
}

fn a_folder_is_read_in_natural_order_without_hidden_files() -> Outcome {
    let folder = tempfile::Builder::new().prefix(".hidden").tempdir()?;
    let files =
        [("r10", "10"), ("r2/b", "2"), ("r3", ""), (".git/x", "bad 1"), ("Thumbs.db", "\0"), ("R1", "1")];
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap())?;
        fs::write(path, text)?;
    }
    let dataset = TableReader::new().read_files::<f64>([folder.path()])?;
    let names = dataset.names().iter().map(|name| Path::new(name).strip_prefix(folder.path()).unwrap());
    assert!(names.eq(["R1", "r2/b", "r3", "r10"].map(Path::new)), "{:?}", dataset.names());
    assert_eq!(dataset.data().values(), [1.0, 2.0, 10.0]);
    assert_eq!(dataset.data().group_offsets(), [0, 1, 2, 2, 3]);
    Ok(())
}

fn a_link_that_cannot_be_followed_is_an_error_unless_it_is_hidden() -> Outcome {
    use std::os::unix::fs::symlink;

    for (name, target, refused) in
        [(".#lock", "nowhere", false), ("gone", "nowhere", true), ("loop", ".", true)]
    {
        let folder = tempfile::tempdir()?;
        symlink(target, folder.path().join(name))?;
        let error = TableReader::new().read_files::<f64>([folder.path()]).err();
        assert_eq!(error.map(|error| error.to_string().contains(name)), refused.then_some(true), "{name}");
    }
    Ok(())
}
