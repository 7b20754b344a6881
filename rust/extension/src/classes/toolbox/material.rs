//! Blending two materials into a third.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use godot::classes::{ClassDb, Material, RenderingServer, Shader, ShaderMaterial};
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyUsageFlags};
use smooth_core::value::{Kind, Quantity};

use super::argument::{Checked, quantity, quantity_like, split, variant, weight};

/// The new value of each parameter. All are worked out before any is written, so that a refusal
/// changes nothing and the result may be one of the sources.
type Changes = Vec<(StringName, Variant)>;

pub fn blend(
    into: Option<Gd<Material>>,
    a: Option<Gd<Material>>,
    b: Option<Gd<Material>>,
    t: f64,
) -> Checked<()> {
    let present = |name, material: Option<_>| {
        material.ok_or_else(|| format!("{name} is null. Pass a Material."))
    };
    let materials = [present("into", into)?, present("a", a)?, present("b", b)?];
    let t = weight("t", t)?;
    let [family, family_a, family_b] = materials.each_ref().map(family);
    if family != family_a || family != family_b {
        let [into, a, b] = materials.map(|material| material.get_class());
        return Err(format!("into is a {into}, a is a {a} and b is a {b}. Pass one class."));
    }

    match materials.clone().map(Gd::try_cast::<ShaderMaterial>) {
        [Ok(mut into), Ok(a), Ok(b)] => {
            for (name, value) in blend_uniforms([&into, &a, &b], t)? {
                into.set_shader_parameter(&name, &value);
            }
        }
        _ => {
            let [mut into, a, b] = materials;
            for (name, value) in blend_properties(&family, &a, &b, t)? {
                // Some setters object to any write while their feature is off.
                if into.get(&name) != value {
                    into.set(&name, &value);
                }
            }
        }
    }
    Ok(())
}

/// The class that declares a material's parameters.
fn family(material: &Gd<Material>) -> String {
    let class = material.get_class().to_string();
    let shared = class == "StandardMaterial3D" || class == "ORMMaterial3D";
    if shared { "BaseMaterial3D".into() } else { class }
}

fn blend_properties(class: &str, a: &Gd<Material>, b: &Gd<Material>, t: f64) -> Checked<Changes> {
    let blend = |name: &String| {
        let name = StringName::from(name);
        let value = mix(&name, &a.get(&name), &b.get(&name), t)?;
        Ok((name, variant(value)))
    };
    blended_properties(class).iter().map(blend).collect()
}

/// Remembered, since listing a class's properties costs far more than blending them. The names are
/// Rust's strings because the engine's must not outlive it.
fn blended_properties(class: &str) -> Arc<[String]> {
    static KNOWN: Mutex<BTreeMap<String, Arc<[String]>>> = Mutex::new(BTreeMap::new());
    // A built-in material's integers are modes, counts and masks. What is not stored is an alias.
    let blends = |property: &VarDictionary| {
        let stored = field(property, "usage") & PropertyUsageFlags::STORAGE.ord() as i64 != 0;
        stored && kind(property).is_some() && field(property, "type") != INT
    };
    let list = || {
        let all =
            ClassDb::singleton().class_get_property_list_ex(class).no_inheritance(true).done();
        all.iter_shared().filter(blends).map(|property| name(&property).to_string()).collect()
    };
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    known.entry(class.into()).or_insert_with(list).clone()
}

fn blend_uniforms(materials: [&Gd<ShaderMaterial>; 3], t: f64) -> Checked<Changes> {
    let [Some(shader), Some(shader_a), Some(shader_b)] = materials.map(|one| one.get_shader())
    else {
        return Err("a ShaderMaterial has no shader. Give all three one.".into());
    };
    let [_, a, b] = materials;
    let declared = uniforms(&shader);
    let sources = [(a, shader_a), (b, shader_b)].map(|(material, own)| {
        let names = if own == shader { declared.clone() } else { uniforms(&own) };
        (material, own, names.iter().map(name).collect::<Vec<_>>())
    });

    let mut changes = Changes::new();
    for uniform in &declared {
        let (name, Some(kind)) = (name(uniform), kind(uniform)) else { continue };
        let [Some(from), Some(to)] = sources.each_ref().map(|(material, shader, names)| {
            names.contains(&name).then(|| uniform_value(material, shader, &name, kind)).flatten()
        }) else {
            continue;
        };
        let value = mix(&name, &from, &to, t)?;
        if field(uniform, "type") == INT {
            changes.push((name, (value.parts.x.round() as i64).to_variant()));
        } else {
            changes.push((name, variant(value)));
        }
    }
    Ok(changes)
}

fn uniforms(shader: &Gd<Shader>) -> Vec<VarDictionary> {
    let list = shader.clone().get_shader_uniform_list();
    list.iter_shared().filter_map(|uniform| uniform.try_to().ok()).collect()
}

/// What the shader sees. `None` for an unset uniform without a renderer, which alone knows defaults.
fn uniform_value(
    material: &Gd<ShaderMaterial>,
    shader: &Gd<Shader>,
    name: &StringName,
    kind: Kind,
) -> Option<Variant> {
    let mut value = material.get_shader_parameter(name);
    if value.is_nil() {
        value = RenderingServer::singleton().shader_get_parameter_default(shader.get_rid(), name);
    }
    // A vec3 or vec4 takes colours and vectors alike.
    let wide = |kind| matches!(kind, Kind::Vector3 | Kind::Vector4 | Kind::Color);
    match split(&value) {
        Some((given, parts)) if wide(given) && wide(kind) => {
            Some(variant(Quantity { kind, parts }))
        }
        _ => (!value.is_nil()).then_some(value),
    }
}

fn mix(name: &StringName, a: &Variant, b: &Variant, t: f64) -> Checked<Quantity> {
    let attempt = || {
        let from = quantity("a's value", a)?;
        Ok(from.blend(quantity_like("b's value", b, from)?, t))
    };
    attempt().map_err(|problem: String| format!("in {name}, {problem}"))
}

const INT: i64 = VariantType::INT.ord as i64;

/// The kind of a declared parameter, unless it cannot be blended.
fn kind(parameter: &VarDictionary) -> Option<Kind> {
    let hint = field(parameter, "hint");
    let is_choice =
        [PropertyHint::ENUM, PropertyHint::FLAGS].iter().any(|h| hint == h.ord().into());
    match VariantType::try_from_ord(field(parameter, "type") as i32)? {
        VariantType::INT | VariantType::FLOAT if !is_choice => Some(Kind::Number),
        VariantType::VECTOR2 => Some(Kind::Vector2),
        VariantType::VECTOR3 => Some(Kind::Vector3),
        VariantType::VECTOR4 => Some(Kind::Vector4),
        VariantType::COLOR => Some(Kind::Color),
        _ => None,
    }
}

fn name(parameter: &VarDictionary) -> StringName {
    parameter.get_or_nil("name").try_to_relaxed().unwrap_or_default()
}

fn field(parameter: &VarDictionary, key: &str) -> i64 {
    parameter.get_or_nil(key).try_to().unwrap_or_default()
}
