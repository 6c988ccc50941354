//! A module's sections, which pass through but for the code.

use node_runtime::PhaseResult;
use wasm_encoder::{CodeSection, RawSection};
use wasmparser::{
    CustomSectionReader, ExternalKind, FuncToValidate, FuncType, FuncValidator, FunctionBody,
    Operator, Parser, Payload, ValidPayload, Validator, ValidatorResources, WasmFeatures,
    WasmModuleResources,
};

use crate::names;

/// Custom sections that hold offsets into the code, by the start of their names.
const STALE_SECTIONS: [&str; 6] = [
    ".debug_",
    "external_debug_info",
    "sourceMappingURL",
    "metadata.code.",
    "reloc.",
    "linking",
];

/// A module that is valid as far as its sections go. A body is validated as it is read.
pub struct Module<'a> {
    sections: Vec<Section<'a>>,
    /// Those that it defines. Imported ones come before them in the index space.
    pub functions: Vec<Source<'a>>,
    /// Each name of an exported function, with its index.
    exports: Vec<(&'a str, u32)>,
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
}

impl<'a> Module<'a> {
    pub fn parse(bytes: &'a [u8]) -> PhaseResult<Self> {
        if !bytes.starts_with(b"\0asm") {
            return Err("it is no WebAssembly module in the binary format".into());
        }
        let mut parser = Parser::new(0);
        parser.set_features(WasmFeatures::WASM2);
        let mut validator = Validator::new_with_features(WasmFeatures::WASM2);
        let mut module = Module {
            sections: Vec::new(),
            functions: Vec::new(),
            exports: Vec::new(),
        };
        for payload in parser.parse_all(bytes) {
            let payload = payload?;
            if let ValidPayload::Func(context, body) = validator.payload(&payload)? {
                module.functions.push(Source { body, context });
            }
            module.note(payload, bytes)?;
        }
        Ok(module)
    }

    fn note(&mut self, payload: Payload<'a>, bytes: &'a [u8]) -> PhaseResult {
        if let Payload::ExportSection(exports) = &payload {
            for export in exports.clone() {
                let export = export?;
                if export.kind == ExternalKind::Func {
                    self.exports.push((export.name, export.index));
                }
            }
        }
        let Some((id, range)) = payload.as_section() else {
            return Ok(());
        };
        self.sections.push(match payload {
            Payload::CodeSectionStart { .. } => Section::Code,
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

    /// The module with these function bodies. What had to be dropped is told in `warnings`.
    pub fn encode<'b>(
        &self,
        bodies: impl Iterator<Item = &'b [u8]>,
        warnings: &mut Vec<String>,
    ) -> Vec<u8> {
        let mut code = CodeSection::new();
        for body in bodies {
            code.raw(body);
        }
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
                    let data = names::without_stale(custom, self, warnings);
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
    STALE_SECTIONS.iter().any(|start| name.starts_with(start))
}

impl Source<'_> {
    pub fn index(&self) -> u32 {
        self.context.index
    }

    pub fn validator(&self) -> FuncValidator<&ValidatorResources> {
        let borrowed = FuncToValidate {
            resources: &self.context.resources,
            index: self.context.index,
            ty: self.context.ty,
            features: self.context.features,
        };
        borrowed.into_validator(Default::default())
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

    /// The index of each function that it calls directly, up to any fault in its bytes.
    pub fn callees(&self) -> impl Iterator<Item = usize> {
        let operators = self.body.get_operators_reader().into_iter().flatten();
        operators
            .map_while(Result::ok)
            .filter_map(|operator| match operator {
                Operator::Call { function_index } => Some(function_index as usize),
                _ => None,
            })
    }
}
