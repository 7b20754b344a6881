shader_type canvas_item;

float noise(vec2 cell) {
	return fract(sin(dot(cell, vec2(41.7, 289.1))) * 9173.3);
}

void fragment() {
	vec2 cell = floor(FRAGCOORD.xy / 64.0);
	vec2 star = (cell + vec2(noise(cell), noise(cell + 0.5)) * 0.9 + 0.05) * 64.0;
	COLOR.rgb += (1.0 - smoothstep(0.5, 1.8, distance(FRAGCOORD.xy, star))) * noise(cell + 0.25) * 0.6;
}
