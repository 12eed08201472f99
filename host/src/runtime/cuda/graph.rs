//! A chain of steps as a CUDA graph.
//!
//! Launching a graph costs the host about as much as launching one kernel, and giving one of its nodes new
//! parameters a tenth of that. So each launch sets every node anew, and the graph is built again only if the
//! number or the kinds of the steps change.

use std::mem::{Discriminant, discriminant};
use std::ptr::null_mut;

use super::Context;
use super::bindings::{self, Handle};
use super::driver::call;
use super::step::{Node, Step};
use crate::error::Result;

pub(in crate::runtime) struct Graph {
    context: &'static Context,
    template: Handle,
    executable: Handle,
    nodes: Vec<(Handle, Discriminant<Step<'static>>)>,
}

// SAFETY: a graph's handles may be used from any thread, by one at a time, and every use takes `&mut self`.
unsafe impl Send for Graph {}
// SAFETY: as above.
unsafe impl Sync for Graph {}

impl Graph {
    /// The context must be current.
    pub(super) fn new(context: &'static Context, steps: &[Step<'static>]) -> Result<Self> {
        let mut graph = Self { context, template: null_mut(), executable: null_mut(), nodes: Vec::new() };
        // SAFETY: the call writes one handle.
        unsafe { call!(cuGraphCreate(&mut graph.template, 0))? };
        let (template, mut last) = (graph.template, null_mut());
        for step in steps {
            let (before, count) = (last, graph.nodes.len().min(1));
            // SAFETY: the handles are valid, and the driver copies the description.
            step.as_node(|node| unsafe {
                match node {
                    Node::Kernel(node) => {
                        call!(cuGraphAddKernelNode_v2(&mut last, template, &before, count, node))
                    }
                    Node::Fill(node) => {
                        call!(cuGraphAddMemsetNode(&mut last, template, &before, count, node, context.raw()))
                    }
                }
            })?;
            graph.nodes.push((last, discriminant(step)));
        }
        // SAFETY: the call writes one handle.
        unsafe { call!(cuGraphInstantiateWithFlags(&mut graph.executable, template, 0))? };
        Ok(graph)
    }

    /// Makes later launches run `steps`, and returns whether the graph could take them. Queued launches stay as
    /// they are. The context must be current.
    pub(super) fn update(&mut self, steps: &[Step<'static>]) -> bool {
        let (executable, context) = (self.executable, self.context.raw());
        let set = |(step, &(handle, kind)): (&Step<'static>, &(Handle, _))| {
            // SAFETY: the node is this graph's and of this kind, and the driver copies the description.
            let set_node = |node: Node| unsafe {
                match node {
                    Node::Kernel(node) => {
                        bindings::cuGraphExecKernelNodeSetParams_v2(executable, handle, node)
                    }
                    Node::Fill(node) => {
                        bindings::cuGraphExecMemsetNodeSetParams(executable, handle, node, context)
                    }
                }
            };
            kind == discriminant(step) && step.as_node(set_node) == bindings::SUCCESS
        };
        steps.len() == self.nodes.len() && steps.iter().zip(&self.nodes).all(set)
    }

    /// # Safety
    /// The context is current and the stream's, and the steps' memory is valid until the stream has run them.
    pub(super) unsafe fn launch(&mut self, stream: Handle) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe { call!(cuGraphLaunch(self.executable, stream)) }
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        let Ok(_current) = self.context.enter() else { return };
        // SAFETY: the handles are ours. The driver lets queued launches finish.
        unsafe {
            if !self.executable.is_null() {
                bindings::cuGraphExecDestroy(self.executable);
            }
            if !self.template.is_null() {
                bindings::cuGraphDestroy(self.template);
            }
        }
    }
}
