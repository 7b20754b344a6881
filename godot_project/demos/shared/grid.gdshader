// Lines a metre apart on any flat face, for the eye to measure motion against.
shader_type spatial;

uniform vec3 base : source_color = vec3(0.2, 0.23, 0.3);
uniform vec3 line : source_color = vec3(0.3, 0.34, 0.43);

varying vec3 place;

void vertex() {
	// Off the whole numbers, on which the faces themselves lie.
	place = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz + 0.5;
}

void fragment() {
	vec3 pixel = fwidth(place) + 0.0001;
	vec3 gap = abs(fract(place - 0.5) - 0.5);
	vec3 on_line = 1.0 - smoothstep(0.015 - pixel, 0.015 + pixel, gap);
	ALBEDO = mix(base, line, max(on_line.x, max(on_line.y, on_line.z)));
}
