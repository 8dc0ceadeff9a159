//! Nodes, their inputs, and typed handles on their values.

use std::{any::Any, collections::HashMap, marker::PhantomData, sync::Arc};

use super::Key;

pub(super) type Value = Arc<dyn Any + Send + Sync>;
type Compute<'a> = Box<dyn Fn(&Inputs) -> Result<Value, String> + Send + Sync + 'a>;

/// A value that can be kept in the store.
pub trait Stored: Sized {
    fn encode(&self) -> Vec<u8>;
    fn decode(bytes: &[u8]) -> Option<Self>;
}

impl<T: Stored> Stored for Arc<T> {
    fn encode(&self) -> Vec<u8> {
        T::encode(self)
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        T::decode(bytes).map(Self::new)
    }
}

/// A node whose value is a `T`.
pub struct Handle<T> {
    pub(super) id: usize,
    value: PhantomData<fn() -> T>,
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> Handle<T> {
    pub fn id(self) -> NodeId {
        NodeId(self.id)
    }
}

/// A node, whatever its value's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(usize);

/// The values of a node's inputs.
pub struct Inputs(pub(super) Vec<(usize, Value)>);

impl Inputs {
    /// # Panics
    /// If the node did not declare this input: its key would not cover it.
    pub fn get<T: Any + Send + Sync>(&self, input: Handle<T>) -> Arc<T> {
        let (_, value) = self.0.iter().find(|(id, _)| *id == input.id).expect("a declared input");
        value.clone().downcast().expect("a handle has its node's type")
    }
}

#[derive(Clone, Copy)]
pub(super) struct Codec {
    pub encode: fn(&Value) -> Vec<u8>,
    pub decode: fn(&[u8]) -> Option<Value>,
}

pub(super) struct Node<'a> {
    pub key: Key,
    pub label: String,
    pub inputs: Vec<usize>,
    pub compute: Compute<'a>,
    /// Present if the value is kept in the store.
    pub codec: Option<Codec>,
    /// Present if the value is asked for, with its rough share of the work.
    pub target_weight: Option<u64>,
}

/// Nodes start in the order in which they were added, as far as their inputs allow. Adding them
/// depth first therefore keeps few intermediate values alive.
#[derive(Default)]
pub struct Graph<'a> {
    pub(super) nodes: Vec<Node<'a>>,
    ids: HashMap<Key, usize>,
}

impl<'a> Graph<'a> {
    /// Adds a node whose value lives only while its dependants run, or finds its equal.
    ///
    /// `operation` must cover whatever `compute` reads besides `inputs`; `label` is for logs.
    pub fn add<T: Any + Send + Sync>(
        &mut self,
        label: String,
        operation: Key,
        inputs: &[NodeId],
        compute: impl Fn(&Inputs) -> Result<T, String> + Send + Sync + 'a,
    ) -> Handle<T> {
        let input_keys: Vec<Key> = inputs.iter().map(|input| self.nodes[input.0].key).collect();
        let key = Key::of("node", (operation, input_keys));
        let id = *self.ids.entry(key).or_insert_with(|| {
            self.nodes.push(Node {
                key,
                label,
                inputs: inputs.iter().map(|input| input.0).collect(),
                compute: Box::new(move |inputs| Ok(Arc::new(compute(inputs)?))),
                codec: None,
                target_weight: None,
            });
            self.nodes.len() - 1
        });
        Handle { id, value: PhantomData }
    }

    /// Keeps the node's value in the store.
    pub fn store<T: Stored + Any + Send + Sync>(&mut self, node: Handle<T>) {
        self.nodes[node.id].codec = Some(Codec {
            encode: |value| value.downcast_ref::<T>().expect("the node's type").encode(),
            decode: |bytes| Some(Arc::new(T::decode(bytes)?)),
        });
    }

    /// Asks for the node's value, and stores it. `weight` is its rough cost, for time estimates.
    pub fn target<T: Stored + Any + Send + Sync>(&mut self, node: Handle<T>, weight: u64) {
        self.store(node);
        self.nodes[node.id].target_weight = Some(weight);
    }
}
