//! What the mock driver knows: its settings, its handles, and the work that is still queued.

use std::collections::{BTreeMap, VecDeque};

pub const OUT_OF_MEMORY: u32 = 2;
pub const INVALID_CONTEXT: u32 = 201;
pub const INVALID_HANDLE: u32 = 400;
pub const OUT_OF_RESOURCES: u32 = 701;
/// Of handles and allocations alive at once, so that a leak soon becomes an error.
const MOST_ALIVE: usize = 200;

pub type Status = Result<(), u32>;

pub enum Work {
    Copy {
        to: usize,
        from: usize,
        bytes: usize,
    },
    Fill {
        to: usize,
        value: u8,
        bytes: usize,
    },
    Free(usize),
    /// Waits until a stream has done this many pieces of work.
    Wait(usize, usize),
}

#[derive(Default)]
pub struct Stream {
    pub context: usize,
    pub queue: VecDeque<Work>,
    pub done: usize,
}

#[derive(Clone, Copy)]
#[repr(C, align(256))]
struct Line([u8; 256]);

pub struct State {
    pub settings: BTreeMap<String, String>,
    pub streams: BTreeMap<usize, Stream>,
    /// The stream of each event's mark, and the amount of its work before that.
    pub events: BTreeMap<usize, (usize, usize)>,
    /// The nodes of each graph. Those that fill memory have its address and length.
    pub graphs: BTreeMap<usize, Vec<Option<(usize, usize)>>>,
    /// The destructors that a captured graph holds, with their arguments.
    pub user_objects: Vec<(extern "C" fn(usize), usize)>,
    memory: BTreeMap<usize, Vec<Line>>,
    handles: usize,
}

impl State {
    pub const fn new() -> Self {
        Self {
            settings: BTreeMap::new(),
            streams: BTreeMap::new(),
            events: BTreeMap::new(),
            graphs: BTreeMap::new(),
            user_objects: Vec::new(),
            memory: BTreeMap::new(),
            handles: 0x100,
        }
    }

    pub fn setting(&self, name: &str) -> Option<u32> {
        self.settings.get(name)?.parse().ok()
    }

    /// The compute capability of each GPU, such as 90.
    pub fn gpus(&self) -> Vec<i32> {
        let list = self.settings.get("gpus").map_or("90", String::as_str);
        list.split(',').filter_map(|gpu| gpu.parse().ok()).collect()
    }

    pub fn new_handle(&mut self) -> Result<usize, u32> {
        self.handles += 1;
        let alive = self.streams.len() + self.events.len() + self.graphs.len() + self.memory.len();
        if alive < MOST_ALIVE { Ok(self.handles) } else { Err(OUT_OF_MEMORY) }
    }

    /// Returns the node's handle, which is its number from 1.
    pub fn add_node(&mut self, graph: usize, fill: Option<(usize, usize)>) -> Result<usize, u32> {
        let nodes = self.graphs.get_mut(&graph).ok_or(INVALID_HANDLE)?;
        nodes.push(fill);
        Ok(nodes.len())
    }

    /// Fresh memory holds no zeros.
    pub fn allocate(&mut self, bytes: usize) -> Result<usize, u32> {
        if bytes > self.free_bytes() {
            return Err(OUT_OF_MEMORY);
        }
        self.new_handle()?;
        let mut lines = vec![Line([!0; 256]); bytes.div_ceil(size_of::<Line>())];
        let address = lines.as_mut_ptr().expose_provenance();
        self.memory.insert(address, lines);
        Ok(address)
    }

    pub fn free_bytes(&self) -> usize {
        (1 << 30) - self.memory.values().map(|lines| size_of_val(&lines[..])).sum::<usize>()
    }

    /// Ends the process if queued work still uses the memory.
    pub fn free(&mut self, address: usize) {
        let lines = self.memory.remove(&address).expect("the memory is allocated");
        let holds = |at: &usize| (address..address + size_of_val(&lines[..])).contains(at);
        let uses = |work: &Work| match work {
            Work::Copy { to, from, .. } => holds(to) || holds(from),
            Work::Fill { to, .. } => holds(to),
            _ => false,
        };
        let is_used = self.streams.values().flat_map(|stream| &stream.queue).any(uses);
        assert!(!is_used, "memory is freed under queued work");
    }

    /// Runs a stream until it has done `amount` pieces of work. Nothing runs before someone waits for it.
    pub fn run(&mut self, handle: usize, amount: usize) {
        while let Some(stream) = self.streams.get_mut(&handle).filter(|stream| stream.done < amount)
            && let Some(work) = stream.queue.pop_front()
        {
            stream.done += 1;
            let pointer = std::ptr::with_exposed_provenance_mut::<u8>;
            match work {
                // SAFETY: whoever queued the work vouched for the memory.
                Work::Copy { to, from, bytes } => unsafe { pointer(to).copy_from(pointer(from), bytes) },
                // SAFETY: as above.
                Work::Fill { to, value, bytes } => unsafe { pointer(to).write_bytes(value, bytes) },
                Work::Free(address) => self.free(address),
                Work::Wait(other, amount) => self.run(other, amount),
            }
        }
    }
}
