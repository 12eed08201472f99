//! Runs cargo for the GPU target.
//!
//! In a build script there are two cargos: the *outer* one runs the script, and the *nested* one compiles the
//! kernels. Both must compile the same code, so the nested one takes the outer one's lock file, patches and
//! configuration. It writes only to its own build folder.

pub mod flags;
mod graph;
mod inputs;
mod library;
mod lock;
mod messages;
pub mod outer;
mod project;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use graph::Graph;
pub use messages::{Diagnostic, Messages};
use outer::Outer;
use project::Project;

use crate::toolchain::Toolchain;
use crate::{Builder, Error, NvvmArch, files};

pub const TARGET: &str = "nvptx64-nvidia-cuda";

/// The nested cargo, set up for one kernel crate.
pub struct Cargo<'a> {
    builder: &'a Builder,
    toolchain: &'a Toolchain,
    outer: Outer,
    project: Project,
    build_folder: PathBuf,
    _lock: std::fs::File,
}

impl<'a> Cargo<'a> {
    /// No other builder uses the build folder until the result is dropped.
    pub fn new(builder: &'a Builder, toolchain: &'a Toolchain) -> Result<Self, Error> {
        let manifest = builder.folder.join("Cargo.toml");
        std::fs::metadata(&manifest).map_err(Error::io(&manifest))?;
        let build_folder = builder.build_folder();
        let _lock = files::lock(&build_folder)?;
        // Cargo takes a manifest whose path holds `..` for a member of another workspace.
        let build_folder = build_folder.canonicalize().map_err(Error::io(&build_folder))?;
        let outer = Outer::find();
        let project = Project::prepare(builder, toolchain, &outer, &build_folder)?;
        Ok(Self { builder, toolchain, outer, project, build_folder, _lock })
    }

    /// Runs a subcommand that compiles. `arguments` end in those for the kernel crate's compiler, after `--`.
    ///
    /// The compiler's warnings and errors go to standard error, and its errors also into `errors`.
    pub fn compile(
        &self,
        subcommand: &str,
        arguments: &[&str],
        arch: NvvmArch,
        errors: &mut Vec<Diagnostic>,
    ) -> Result<Messages, Error> {
        let graph = self.graph()?;
        let mut command = self.command(subcommand);
        library::offer(&mut command, self.toolchain, &self.build_folder)?;
        command
            .env("CARGO_ENCODED_RUSTFLAGS", flags::every_crate(self.builder, &graph, arch).join("\x1f"))
            .args(flags::cargo(self.builder, &graph))
            .arg("--message-format=json")
            .args(arguments)
            .args(flags::kernel_crate(self.builder));
        let output = run(command)?;
        let messages = Messages::parse(&String::from_utf8_lossy(&output.stdout));
        for diagnostic in messages.diagnostics() {
            eprint!("{}", diagnostic.rendered);
            errors.extend(diagnostic.is_error.then_some(diagnostic));
        }
        if output.status.success() {
            eprint!("{}", String::from_utf8_lossy(&output.stderr));
            return Ok(messages);
        }
        let summaries: Vec<_> = errors.iter().map(|error| error.summary.as_str()).collect();
        let problem = if errors.is_empty() { complaint(&output) } else { summaries.join("\n") };
        let remedy = remedy(&problem, &graph);
        Err(self.builder.failure(problem + remedy))
    }

    /// Tells the outer cargo all that the finished build has read.
    pub fn watch_inputs(&self, messages: &Messages, archive: &Path) -> Result<(), Error> {
        inputs::watch(messages, archive, &self.build_folder)?;
        inputs::watch_settings(&self.outer, &self.project);
        Ok(())
    }

    /// Resolves and downloads the dependencies.
    fn graph(&self) -> Result<Graph, Error> {
        let mut command = self.command("build");
        command.env("CARGO_ENCODED_RUSTFLAGS", "").args(["-Zunstable-options", "--unit-graph"]);
        let output = run(command)?;
        let manifest = files::absolute(&self.builder.folder.join("Cargo.toml"));
        let manifest = manifest.display();
        let Some(graph) = Graph::parse(&String::from_utf8_lossy(&output.stdout)) else {
            let mut problem = complaint(&output);
            if ["offline", "vendor", "directory source", "download"].iter().any(|word| problem.contains(word))
            {
                problem += &format!(
                    "\nTo build without a network, first get the GPU build's dependencies too:\n\
                     \x20   cargo fetch --manifest-path {manifest}\n\
                     or, with vendored sources:\n\
                     \x20   cargo vendor --sync {manifest}"
                );
            }
            return Err(self.builder.failure(problem));
        };
        let is_locked = |package: &&graph::Package| {
            let lock = self.project.lock.as_ref();
            package.is_local || lock.is_some_and(|lock| lock.holds(&package.name, &package.version))
        };
        match graph.packages.iter().find(|package| self.outer.is_locked && !is_locked(package)) {
            None => Ok(graph),
            Some(graph::Package { name, version, .. }) => Err(self.builder.failure(format!(
                "cargo was given --locked or --frozen, but no lock file holds `{name}` {version}. Add it with\n\
                 \x20   cargo fetch --manifest-path {manifest}\n\
                 or, if a feature needs it, turn that feature on for the host's build too"
            ))),
        }
    }

    fn command(&self, subcommand: &str) -> Command {
        let mut command = self.toolchain.cargo();
        if let Some(folder) = &self.outer.folder {
            // Cargo looks for its configuration from the folder that it runs in.
            command.current_dir(folder);
        }
        command
            // With a `build.build-dir` from the configuration, it would wait for the outer cargo's lock on that.
            .env("CARGO_BUILD_BUILD_DIR", &self.build_folder)
            .args([subcommand, "--quiet", "--color=never", "--lib", "--target", TARGET])
            .args(self.outer.config.iter().flat_map(|setting| ["--config", setting]))
            .args(self.outer.is_offline.then_some("--config=net.offline=true"))
            .arg("--config")
            .arg(&self.project.config)
            .args(&self.project.arguments)
            .args(self.builder.cargo_arguments.iter().filter(|argument| *argument != "--release"))
            .args(["--release", "--target-dir"])
            .arg(&self.build_folder);
        command
    }
}

fn run(mut command: Command) -> Result<Output, Error> {
    command.output().map_err(Error::io(Path::new(command.get_program())))
}

fn complaint(output: &Output) -> String {
    format!("cargo failed ({}):\n{}", output.status, String::from_utf8_lossy(&output.stderr).trim_end())
}

/// What to change in a rust-cuda project, where the compiler's own advice leads nowhere.
fn remedy(problem: &str, graph: &Graph) -> &'static str {
    let mut files = problem.lines().filter_map(|line| Some(line.split_once(".rs:")?.0));
    if graph.holds("cuda_std") && files.any(|file| file.contains("cuda_std")) {
        "\nThis is rust-cuda's own `cuda_std`, which needs rust-cuda's compiler. Depend on `warpline-cuda-std` \
         instead. If another crate brings it in, replace it with a `[patch]`: see docs/rust-cuda.md."
    } else if problem.contains("attribute `register_attr`") {
        "\nRemove `feature(register_attr)` and `register_attr(nvvm_internal)`; nothing takes their place."
    } else if problem.contains("`abi_ptx` has already been enabled") {
        "\nRemove `feature(abi_ptx)`, which the builder turns on itself."
    } else {
        ""
    }
}
