extends TestCase
## Only a real renderer knows a uniform's default.


func test_an_unset_uniform_counts_as_its_default() -> void:
	var unset := ShaderMaterial.new()
	unset.shader = Shader.new()
	unset.shader.code = """shader_type canvas_item;
		uniform float glow = 2.0;
		uniform float bare;
		uniform vec3 tint : source_color = vec3(1.0, 0.0, 0.0);"""
	var into: ShaderMaterial = unset.duplicate()
	var other: ShaderMaterial = unset.duplicate()
	other.set_shader_parameter("glow", 4.0)
	other.set_shader_parameter("bare", 4.0)
	other.set_shader_parameter("tint", Color.BLUE)
	SmoothMath.lerp_material(into, unset, other, 0.5)
	check_eq(into.get_shader_parameter("glow"), 3.0, "a number")
	check_eq(into.get_shader_parameter("bare"), 2.0, "no declared default")
	check_eq(into.get_shader_parameter("tint"), Color(0.5, 0, 0.5), "a colour")
