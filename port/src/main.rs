//! Puts tenure's drop-in files into a cocos2d-x or Axmol tree, and takes them out again.
//!
//! A run first works out every change, reading only, and then makes all of them or none.

mod changes;
mod engine;
mod files;
mod link;
mod names;
mod package;
mod plan;

use engine::Engine;
use package::Package;
use plan::Plan;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// An error is a sentence for the user.
type Result<T> = std::result::Result<T, String>;

const USAGE: &str = "\
Usage: tenure-port [--no-containers] FOLDER
       tenure-port --undo FOLDER

Replaces an engine's reference counting, autorelease pools and scheduler with tenure's.
FOLDER is cocos2d-x 2.2, 3.13 to 3.17 or 4.0, Axmol 2, or a game that holds one of them.
Run it again after upgrading tenure.

  --no-containers  Keep the engine's own Vector, Map and RefPtr
  --undo           Put the engine's own files back
";

enum Request {
    Help,
    Port { folder: PathBuf, containers: bool },
    Undo { folder: PathBuf },
}

fn parse(arguments: impl Iterator<Item = OsString>) -> Result<Request> {
    let (mut undo, mut containers, mut folders) = (false, true, Vec::new());
    for argument in arguments {
        match argument.to_str() {
            Some("--help" | "-h") => return Ok(Request::Help),
            Some("--undo") => undo = true,
            Some("--no-containers") => containers = false,
            Some(option) if option.starts_with('-') => {
                return Err(format!("there is no option {option}"));
            }
            _ => folders.push(PathBuf::from(argument)),
        }
    }
    let [folder] = folders.try_into().map_err(|_| "name one folder")?;
    Ok(if undo { Request::Undo { folder } } else { Request::Port { folder, containers } })
}

fn port(folder: &Path, containers: bool) -> Result<String> {
    let engine = Engine::find(folder)?;
    let package = Package::find()?;
    let mut wanted = package.files_for(&engine, containers)?;
    let cmake = link::CMake::of(&engine)?;
    if cmake == link::CMake::Ours {
        wanted.insert(engine.sources().join(link::SCRIPT), link::script(&package).into_bytes());
    }

    let changed = carry_out(Plan::new(&engine.root, &wanted)?)?;
    let (name, root) = (&engine.name, engine.root.display());
    let advice = link::advice(&engine, &package, cmake);
    if !changed {
        return Ok(format!("{name} in {root} is already ported.\n\n{advice}"));
    }
    Ok(format!(
        "Ported {name} in {root}.\n\
         Its own files are kept in {}. If your studio changed their code, compare them.\n\
         Rebuild the engine and the game in full.\n{}\n{advice}",
        engine.root.join(plan::RECORDS).display(),
        engine.family.note,
    ))
}

fn undo(folder: &Path) -> Result<String> {
    let root =
        engine::likely_roots(folder).find(|root| root.join(plan::RECORDS).is_dir()).ok_or_else(
            || format!("{} is not ported, so there is nothing to undo", folder.display()),
        )?;
    carry_out(Plan::new(&root, &BTreeMap::new())?)?;
    Ok(format!(
        "Restored {}. Take out any link lines that you added, and rebuild in full.\n",
        root.display()
    ))
}

/// Returns whether any file changed.
fn carry_out(plan: Plan) -> Result<bool> {
    let changed = plan.changes.apply()?;
    for warning in plan.warnings {
        eprintln!("tenure-port: warning: {warning}");
    }
    Ok(changed)
}

fn main() -> ExitCode {
    let outcome = match parse(std::env::args_os().skip(1)) {
        Ok(Request::Help) => Ok(USAGE.to_owned()),
        Ok(Request::Port { folder, containers }) => port(&folder, containers),
        Ok(Request::Undo { folder }) => undo(&folder),
        Err(problem) => {
            eprint!("tenure-port: {problem}\n\n{USAGE}");
            return ExitCode::from(2);
        }
    };
    match outcome {
        Ok(text) => {
            // The work is done, whether or not anyone is still reading.
            let _ = std::io::stdout().write_all(text.as_bytes());
            ExitCode::SUCCESS
        }
        Err(problem) => {
            eprintln!("tenure-port: {problem}.");
            ExitCode::FAILURE
        }
    }
}
