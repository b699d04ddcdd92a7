/* Vectors of three doubles, by value. */
#ifndef CMG_CORE_CONVEX_VECTOR_H
#define CMG_CORE_CONVEX_VECTOR_H

#include <math.h>

#include "core/convex/convex.h"

/* Unlike fmin and fmax, each of these is one instruction. */
static inline double lesser(double a, double b) {
    return a < b ? a : b;
}

static inline double greater(double a, double b) {
    return a > b ? a : b;
}

static inline double clamp(double value, double low, double high) {
    return lesser(greater(value, low), high);
}

static inline vec3 vec(double x, double y, double z) {
    return (vec3){{x, y, z}};
}

static inline vec3 vec_from(const double values[3]) {
    return vec(values[0], values[1], values[2]);
}

static inline vec3 along_axis(int axis, double length) {
    return vec(axis == 0 ? length : 0, axis == 1 ? length : 0, axis == 2 ? length : 0);
}

static inline vec3 plus(vec3 a, vec3 b) {
    return vec(a.at[0] + b.at[0], a.at[1] + b.at[1], a.at[2] + b.at[2]);
}

static inline vec3 minus(vec3 a, vec3 b) {
    return vec(a.at[0] - b.at[0], a.at[1] - b.at[1], a.at[2] - b.at[2]);
}

static inline vec3 times(vec3 a, double factor) {
    return vec(a.at[0] * factor, a.at[1] * factor, a.at[2] * factor);
}

static inline vec3 times_each(vec3 a, vec3 b) {
    return vec(a.at[0] * b.at[0], a.at[1] * b.at[1], a.at[2] * b.at[2]);
}

static inline vec3 opposite(vec3 a) {
    return vec(-a.at[0], -a.at[1], -a.at[2]);
}

static inline vec3 absolute(vec3 a) {
    return vec(fabs(a.at[0]), fabs(a.at[1]), fabs(a.at[2]));
}

static inline double dot(vec3 a, vec3 b) {
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

static inline vec3 cross(vec3 a, vec3 b) {
    return vec(a.at[1] * b.at[2] - a.at[2] * b.at[1], a.at[2] * b.at[0] - a.at[0] * b.at[2],
               a.at[0] * b.at[1] - a.at[1] * b.at[0]);
}

static inline double norm(vec3 a) {
    return sqrt(dot(a, a));
}

static inline vec3 unit(vec3 a) {
    return times(a, 1 / norm(a));
}

/* The first among equals. */
static inline int greatest_axis(vec3 a) {
    int axis = a.at[1] > a.at[0];
    return a.at[2] > a.at[axis] ? 2 : axis;
}

/* Some direction square to one that is not zero. */
static inline vec3 square_to(vec3 a) {
    return cross(a, along_axis(fabs(a.at[1]) < fabs(a.at[0]), 1));
}

/* The nearest point of the box that reaches `half` each way from the origin. */
static inline vec3 clamp_to_box(vec3 point, vec3 half) {
    return vec(clamp(point.at[0], -half.at[0], half.at[0]),
               clamp(point.at[1], -half.at[1], half.at[1]),
               clamp(point.at[2], -half.at[2], half.at[2]));
}

/* A vector's coordinates along three axes, and the vector that has such coordinates. */
static inline vec3 onto_axes(const vec3 axes[3], vec3 a) {
    return vec(dot(axes[0], a), dot(axes[1], a), dot(axes[2], a));
}

static inline vec3 from_axes(const vec3 axes[3], vec3 a) {
    return plus(plus(times(axes[0], a.at[0]), times(axes[1], a.at[1])), times(axes[2], a.at[2]));
}

#endif
