//! A module's sections, which pass through but for the code.

use node_runtime::PhaseResult;
use node_runtime::ssa::Effects;
use wasm_encoder::{CodeSection, RawSection};
use wasmparser::{
    BinaryReader, CustomSectionReader, ExternalKind, FuncToValidate, FuncType, FuncValidator,
    FunctionBody, HeapType, Parser, Payload, TypeRef, ValType, ValidPayload, Validator,
    ValidatorResources, WasmFeatures, WasmModuleResources,
};

use crate::callers;
use crate::keep::Outcome;
use crate::names;
use crate::op::Op;

/// Every proposal that wasmparser knows. A function that uses too much is kept as it was.
const FEATURES: WasmFeatures = WasmFeatures::all();

/// Custom sections that hold offsets into the old code, or vouch for its bytes.
const STALE_SECTIONS: [&str; 5] = [
    "build_id",
    "external_debug_info",
    "signature",
    "signature_delimiter",
    "sourceMappingURL",
];

/// Likewise, by the start of their names.
const STALE_FAMILIES: [&str; 3] = [".debug_", "metadata.code.", "reloc."];

/// A module that is valid as far as its sections go. A body is validated by its survey.
pub struct Module<'a> {
    sections: Vec<Section<'a>>,
    /// Those that it defines. Imported ones come before them in the index space.
    pub functions: Vec<Source<'a>>,
    /// Each name of an exported function, with its index.
    exports: Vec<(&'a str, u32)>,
    /// The index of each function that another section names. `ref.func` can name no other.
    pub mentioned: Vec<u32>,
    imported_globals: u32,
}

enum Section<'a> {
    Code,
    Custom(CustomSectionReader<'a>),
    Other(RawSection<'a>),
}

/// A function's bytes, with the types that it takes to understand them.
pub struct Source<'a> {
    pub body: FunctionBody<'a>,
    context: FuncToValidate<ValidatorResources>,
    memories: Memories,
    imported_globals: u32,
}

/// What holds for any of a module's memories.
#[derive(Clone, Copy, Default)]
struct Memories {
    is_shared: bool,
    has_wide_addresses: bool,
}

impl<'a> Module<'a> {
    pub fn parse(bytes: &'a [u8]) -> PhaseResult<Self> {
        if !bytes.starts_with(b"\0asm") {
            return Err("it is no WebAssembly module in the binary format".into());
        }
        if Parser::is_component(bytes) {
            return Err("it is a component; optimise its modules before you compose it".into());
        }
        let mut parser = Parser::new(0);
        parser.set_features(FEATURES);
        let mut validator = Validator::new_with_features(FEATURES);
        let mut memories = None;
        let mut module = Module {
            sections: Vec::new(),
            functions: Vec::new(),
            exports: Vec::new(),
            mentioned: Vec::new(),
            imported_globals: 0,
        };
        for payload in parser.parse_all(bytes) {
            let payload = payload?;
            if let ValidPayload::Func(context, body) = validator.payload(&payload)? {
                let find_out = || Memories::of(&context.resources);
                let memories = *memories.get_or_insert_with(find_out);
                module.functions.push(Source {
                    body,
                    context,
                    memories,
                    imported_globals: module.imported_globals,
                });
            }
            module.note(payload, bytes)?;
        }
        Ok(module)
    }

    fn note(&mut self, payload: Payload<'a>, bytes: &'a [u8]) -> PhaseResult {
        callers::note_mentions(&payload, &mut self.mentioned)?;
        if let Payload::ExportSection(exports) = &payload {
            for export in exports.clone() {
                let export = export?;
                if export.kind == ExternalKind::Func {
                    self.exports.push((export.name, export.index));
                }
            }
        }
        if let Payload::ImportSection(imports) = &payload {
            for import in imports.clone().into_imports() {
                self.imported_globals += u32::from(matches!(import?.ty, TypeRef::Global(_)));
            }
        }
        let Some((id, range)) = payload.as_section() else {
            return Ok(());
        };
        self.sections.push(match payload {
            Payload::CodeSectionStart { .. } => Section::Code,
            // Its relocations point into the code, at numbers that are not final.
            Payload::CustomSection(custom) if custom.name() == "linking" => {
                return Err("it is an object file, which would no longer link; \
                            optimise the linked module"
                    .into());
            }
            Payload::CustomSection(custom) => Section::Custom(custom),
            _ => Section::Other(RawSection {
                id,
                data: &bytes[range.start as usize..range.end as usize],
            }),
        });
        Ok(())
    }

    /// The position in `functions` of the one with this index, unless that is imported.
    pub fn position_of(&self, index: usize) -> Option<usize> {
        let position = index.checked_sub(self.functions.first()?.index() as usize)?;
        (position < self.functions.len()).then_some(position)
    }

    /// The position in `functions` of the one with this name, export name or index.
    pub fn find_function(&self, wanted: &str) -> Option<usize> {
        let customs = self.sections.iter().filter_map(|section| match section {
            Section::Custom(custom) => Some(custom),
            _ => None,
        });
        let named = customs.flat_map(names::of_functions);
        let mut all = named.chain(self.exports.iter().copied());
        let found = all.find(|&(name, _)| name == wanted);
        let index = found.map(|(_, index)| index).or(wanted.parse().ok())?;
        self.position_of(index as usize)
    }

    /// The module with what became of each function. What had to be dropped is told in `warnings`.
    pub fn encode(&self, outcomes: &[Outcome], warnings: &mut Vec<String>) -> Vec<u8> {
        let mut code = CodeSection::new();
        for (source, outcome) in self.functions.iter().zip(outcomes) {
            code.raw(outcome.as_ref().map_or(source.bytes(), |it| &it.body));
        }
        let rewritten = |index: u32| {
            let position = self.position_of(index as usize)?;
            outcomes[position]
                .is_ok()
                .then(|| &self.functions[position])
        };
        let mut output = wasm_encoder::Module::new();
        let mut dropped = Vec::new();
        for section in &self.sections {
            match section {
                Section::Code => _ = output.section(&code),
                Section::Other(raw) => _ = output.section(raw),
                Section::Custom(custom) if is_stale(custom.name()) => {
                    dropped.push(format!("{:?}", custom.name()));
                }
                Section::Custom(custom) => {
                    let data = names::without_stale(custom, &rewritten, warnings);
                    output.section(&wasm_encoder::CustomSection {
                        name: custom.name().into(),
                        data,
                    });
                }
            }
        }
        if !dropped.is_empty() {
            let names = dropped.join(", ");
            warnings.push(format!(
                "dropped sections that describe the old code: {names}"
            ));
        }
        output.finish()
    }
}

fn is_stale(name: &str) -> bool {
    STALE_SECTIONS.contains(&name) || STALE_FAMILIES.iter().any(|start| name.starts_with(start))
}

impl Memories {
    fn of(resources: &ValidatorResources) -> Memories {
        let mut any = Memories::default();
        for memory in (0..).map_while(|index| resources.memory_at(index)) {
            any.is_shared |= memory.shared;
            any.has_wide_addresses |= memory.memory64;
        }
        any
    }
}

impl Source<'_> {
    pub fn index(&self) -> u32 {
        self.context.index
    }

    pub fn bytes(&self) -> &[u8] {
        self.body.as_bytes()
    }

    /// The same function with another body.
    pub fn with_body<'b>(&self, bytes: &'b [u8]) -> Source<'b> {
        Source {
            body: FunctionBody::new(BinaryReader::new_features(bytes, 0, FEATURES)),
            context: self.context_with(self.context.resources.clone()),
            memories: self.memories,
            imported_globals: self.imported_globals,
        }
    }

    pub fn validator(&self) -> FuncValidator<&ValidatorResources> {
        let borrowed = self.context_with(&self.context.resources);
        borrowed.into_validator(Default::default())
    }

    fn context_with<R>(&self, resources: R) -> FuncToValidate<R> {
        FuncToValidate {
            resources,
            index: self.context.index,
            ty: self.context.ty,
            features: self.context.features,
        }
    }

    pub fn signature(&self) -> &FuncType {
        self.type_at(self.context.ty)
    }

    /// For an index that has been validated.
    pub fn signature_of(&self, function: u32) -> &FuncType {
        let index = self.context.resources.type_index_of_function(function);
        self.type_at(index.expect("it was validated"))
    }

    /// For an index that has been validated.
    pub fn type_at(&self, index: u32) -> &FuncType {
        let ty = self.context.resources.sub_type_at(index);
        ty.expect("it was validated").unwrap_func()
    }

    /// For an index that has been validated.
    pub fn tag_at(&self, index: u32) -> &FuncType {
        let tag = self.context.resources.tag_at(index);
        tag.expect("it was validated")
    }

    /// Whether the type is `funcref`, or a subtype of it.
    pub fn is_function_reference(&self, ty: ValType) -> bool {
        let ValType::Ref(reference) = ty else {
            return false;
        };
        self.context.resources.top_type(&reference.heap_type()) == HeapType::FUNC
    }

    /// Whether the module defines the global, and no other thread can write to it.
    pub fn owns_global(&self, global_index: u32) -> bool {
        global_index >= self.imported_globals
            && !self.may_see_other_threads(Op::GlobalGet { global_index })
    }

    /// Whether all addresses have 32 bits, and no other thread can write to them.
    pub fn has_plain_memories(&self) -> bool {
        !self.memories.is_shared && !self.memories.has_wide_addresses
    }

    /// Whether the operator reads what another thread may write. A plain load counts, since C's
    /// `volatile` becomes one, and a loop may wait on it.
    pub fn may_see_other_threads(&self, op: Op) -> bool {
        let resources = &self.context.resources;
        match op {
            Op::GlobalGet { global_index } => resources
                .global_at(global_index)
                .is_some_and(|it| it.shared),
            Op::TableGet { table } | Op::TableSize { table } => {
                resources.table_at(table).is_some_and(|it| it.shared)
            }
            _ => self.memories.is_shared && op.effects().has_any(Effects::READS),
        }
    }
}
