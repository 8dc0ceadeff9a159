//! Nodes, their inputs, and typed handles on their values.

use std::{any::Any, collections::HashMap, fmt, marker::PhantomData, sync::Arc};

use itertools::Itertools;

use super::{Key, Memory};

pub(super) type Value = Arc<dyn Any + Send + Sync>;
type Compute<'a> = Box<dyn Fn(&Inputs) -> Result<Value, String> + Send + Sync + 'a>;
type Alias<'a> = Box<dyn Fn(&Inputs) -> Key + Send + Sync + 'a>;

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
pub struct NodeId(pub(super) usize);

/// The values of a node's inputs, in the order of their nodes.
pub struct Inputs(pub(super) Vec<(usize, Value)>);

impl Inputs {
    /// # Panics
    /// If the node did not declare this input: its key would not cover it.
    pub fn get<T: Any + Send + Sync>(&self, input: Handle<T>) -> Arc<T> {
        let place =
            self.0.binary_search_by_key(&input.id, |(id, _)| *id).expect("a declared input");
        self.0[place].1.clone().downcast().expect("a handle has its node's type")
    }
}

#[derive(Clone, Copy)]
pub(super) struct Codec {
    pub encode: fn(&Value) -> Vec<u8>,
    pub decode: fn(&[u8]) -> Option<Value>,
}

/// What a node is called in logs. Nodes of one `subject` and `step` take about equally long.
#[derive(Clone, Debug, Default)]
pub struct Label<'a> {
    pub subject: &'a str,
    /// Tells the nodes of one subject and step apart, as a split's numbers do. It may be empty.
    pub place: Arc<str>,
    pub step: Arc<str>,
}

impl fmt::Display for Label<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let comma = if self.place.is_empty() { "" } else { ", " };
        write!(f, "{}{comma}{}: {}", self.subject, self.place, self.step)
    }
}

/// A node to add, but for its computation.
pub struct Task<'a> {
    label: Label<'a>,
    operation: Key,
    inputs: Vec<NodeId>,
    helper: Option<NodeId>,
    memory: Memory,
    alias: Option<Alias<'a>>,
}

impl<'a> Task<'a> {
    /// `operation` must cover whatever the computation reads besides `inputs`.
    pub fn new(label: Label<'a>, operation: Key, inputs: &[NodeId]) -> Self {
        let (inputs, memory) = (inputs.to_vec(), Memory::default());
        Self { label, operation, inputs, helper: None, memory, alias: None }
    }

    pub fn memory(self, memory: Memory) -> Self {
        Self { memory, ..self }
    }

    /// Adds an input that is not in the key: it shares work among nodes, and changes no value.
    pub fn helper(self, helper: NodeId) -> Self {
        Self { helper: Some(helper), ..self }
    }

    /// The value is that of another node, whose key `alias` finds from the inputs. It is looked up
    /// and stored under that key too.
    pub fn alias(self, alias: impl Fn(&Inputs) -> Key + Send + Sync + 'a) -> Self {
        Self { alias: Some(Box::new(alias)), ..self }
    }
}

pub(super) struct Node<'a> {
    pub key: Key,
    pub label: Label<'a>,
    pub inputs: Vec<usize>,
    pub memory: Memory,
    pub alias: Option<Alias<'a>>,
    pub compute: Compute<'a>,
    /// Present if the value is kept in the store.
    pub codec: Option<Codec>,
    /// Whether the value is asked for.
    pub is_target: bool,
    /// False if the value is only wanted in the store.
    pub is_returned: bool,
}

impl Node<'_> {
    pub fn is_intermediate(&self) -> bool {
        self.codec.is_some() && !self.is_target
    }
}

/// Nodes start in the order in which they were added, as far as their inputs allow. Adding them
/// depth first therefore keeps few intermediate values alive.
#[derive(Default)]
pub struct Graph<'a> {
    pub(super) nodes: Vec<Node<'a>>,
    ids: HashMap<Key, usize>,
}

impl<'a> Graph<'a> {
    /// The key that a node with this operation and these inputs has.
    pub fn key(&self, operation: Key, inputs: &[NodeId]) -> Key {
        let input_keys: Vec<Key> = inputs.iter().map(|input| self.nodes[input.0].key).collect();
        Key::of("node", (operation, input_keys))
    }

    /// Adds a node whose value lives only while its dependants run, or finds its equal.
    pub fn add<T: Any + Send + Sync>(
        &mut self,
        Task { label, operation, inputs, helper, memory, alias }: Task<'a>,
        compute: impl Fn(&Inputs) -> Result<T, String> + Send + Sync + 'a,
    ) -> Handle<T> {
        let key = self.key(operation, &inputs);
        let id = *self.ids.entry(key).or_insert_with(|| {
            self.nodes.push(Node {
                key,
                label,
                inputs: inputs
                    .iter()
                    .chain(&helper)
                    .map(|input| input.0)
                    .sorted()
                    .dedup()
                    .collect(),
                memory,
                alias,
                compute: Box::new(move |inputs| Ok(Arc::new(compute(inputs)?))),
                codec: None,
                is_target: false,
                is_returned: true,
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

    /// Asks for the node's value, and stores it.
    pub fn target<T: Stored + Any + Send + Sync>(&mut self, node: Handle<T>) {
        self.store(node);
        self.ask_for(node);
    }

    /// In place of the targets, asks that the stored values on the way to them be in the store.
    pub fn stop_at_intermediates(&mut self) {
        for node in &mut self.nodes {
            node.is_target = node.is_intermediate();
            if node.is_target {
                let Memory { kept, working } = node.memory;
                (node.is_returned, node.memory) =
                    (false, Memory { kept: 0, working: kept + working });
            }
        }
    }

    /// Asks for the node's value without storing it.
    pub fn ask_for<T>(&mut self, node: Handle<T>) {
        self.nodes[node.id].is_target = true;
    }
}
