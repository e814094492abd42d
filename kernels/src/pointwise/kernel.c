/* Every pointwise problem: y = op(x, w, alpha), UNROLL elements to a work item.
 *
 * source.rs puts the dialect's words, the precision and the constants before this text. Branches
 * on the operation and on forms are uniform, and lie outside the loops over a work item's
 * elements, so that all of an operand's loads are in flight at once. A work item reads before it
 * writes, so an element may be its own output. */

#define EACH(j) _Pragma("unroll") for (int j = 0; j < UNROLL; j++)

FUNCTION PAIR pair(REAL re, REAL im) {
    PAIR z;
    z.x = re;
    z.y = im;
    return z;
}

/* A real operand has no imaginary part, so an infinity never meets a zero that is not there. */
FUNCTION PAIR times(PAIR a, bool a_is_real, PAIR b, bool b_is_real) {
    if (b_is_real) return pair(a.x * b.x, a_is_real ? 0 : a.y * b.x);
    if (a_is_real) return pair(a.x * b.x, a.x * b.y);
    return pair(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

FUNCTION void load(PAIR *v, int form, GLOBAL const REAL *re, GLOBAL const REAL *im, const I64 *at,
                   const bool *present) {
    EACH(j) v[j] = pair(0, 0);
    if (form == FORM_INTERLEAVED && (size_t)re % sizeof(PAIR) == 0) {
        EACH(j) if (present[j]) v[j] = ((GLOBAL const PAIR *)re)[at[j]];
    } else if (form == FORM_INTERLEAVED) {
        EACH(j) if (present[j]) v[j] = pair(re[2 * at[j]], re[2 * at[j] + 1]);
    } else if (form == FORM_SPLIT) {
        EACH(j) if (present[j]) v[j] = pair(re[at[j]], im[at[j]]);
    } else if (form == FORM_REAL) {
        EACH(j) if (present[j]) v[j].x = re[at[j]];
    }
}

FUNCTION void store(const PAIR *v, int form, GLOBAL REAL *re, GLOBAL REAL *im, const I64 *at,
                    const bool *present) {
    if (form == FORM_INTERLEAVED && (size_t)re % sizeof(PAIR) == 0) {
        EACH(j) if (present[j]) ((GLOBAL PAIR *)re)[at[j]] = v[j];
    } else if (form == FORM_INTERLEAVED) {
        EACH(j) if (present[j]) re[2 * at[j]] = v[j].x, re[2 * at[j] + 1] = v[j].y;
    } else if (form == FORM_SPLIT) {
        EACH(j) if (present[j]) re[at[j]] = v[j].x, im[at[j]] = v[j].y;
    } else {
        EACH(j) if (present[j]) re[at[j]] = v[j].x;
    }
}

#if !DENSE
/* One dimension. A work item's place in a tile is `bits` bits of its index, from `shift` up. */
typedef struct {
    I64 shift, bits, len, x_start, x_extent, x_stride, y_start, y_extent, y_stride, w_stride;
} Dim;

#define DIM_PARAMETERS(d)                                                                        \
    I64 d##0, I64 d##1, I64 d##2, I64 d##3, I64 d##4, I64 d##5, I64 d##6, I64 d##7, I64 d##8,    \
        I64 d##9
#define DIM(d) {d##0, d##1, d##2, d##3, d##4, d##5, d##6, d##7, d##8, d##9}

/* An element's offset in each operand, whether the output has it, and whether the input does. */
typedef struct {
    I64 x, y, w;
    bool wanted, stored;
} Element;

/* Moves along a dimension to the output's stored position `p`. */
FUNCTION Element moved(Element e, Dim d, I64 p) {
    I64 logical = p + d.y_start;
    if (logical >= d.len) logical -= d.len;
    I64 q = logical - d.x_start;
    if (q < 0) q += d.len;
    e.x += q * d.x_stride;
    e.y += p * d.y_stride;
    e.w += logical * d.w_stride;
    e.wanted = e.wanted && p < d.y_extent;
    e.stored = e.stored && q < d.x_extent;
    return e;
}

FUNCTION U32 lane(Dim d) { return (THREAD >> (int)d.shift) & ((1u << (int)d.bits) - 1); }

/* Takes this dimension's tile off the group's index, and moves to the work item's place in it. */
FUNCTION Element placed(Element e, Dim d, U32 *group) {
    U32 tiles = (U32)((d.y_extent - 1) >> (int)d.bits) + 1;
    U32 tile = *group % tiles;
    *group /= tiles;
    return moved(e, d, ((I64)tile << (int)d.bits) + lane(d));
}
#endif

KERNEL NAME(POINTER(x_re), POINTER(x_im), POINTER(y_re), POINTER(y_im), POINTER(w_re), I64 operation,
            I64 accumulate, I64 x_form, I64 y_form, I64 w_form,
#if DENSE
            I64 count, I64 w_period, I64 w_step,
#else
            I64 terms, I64 x_term, I64 w_term, I64 rank, POINTER(more), DIM_PARAMETERS(u),
            DIM_PARAMETERS(a), DIM_PARAMETERS(b), DIM_PARAMETERS(c),
#endif
            REAL alpha_re, REAL alpha_im) {
    I64 x_at[UNROLL], y_at[UNROLL], w_at[UNROLL];
    bool wanted[UNROLL], stored[UNROLL];
#if DENSE
    const I64 terms = 1, x_term = 0, w_term = 0;
    const I64 first = (I64)GROUP * (THREADS * UNROLL) + THREAD;
    const int left = count - first < THREADS * UNROLL ? (int)(count - first) : THREADS * UNROLL;
    EACH(j) {
        x_at[j] = y_at[j] = first + j * THREADS;
        stored[j] = wanted[j] = j * THREADS < left;
    }
#else
    const Dim u = DIM(u), a = DIM(a), b = DIM(b), c = DIM(c);
    Element corner = {0, 0, 0, true, true};
    U32 group = GROUP;
    if (rank > 1) corner = placed(corner, a, &group);
    if (rank > 2) corner = placed(corner, b, &group);
    if (rank > 3) corner = placed(corner, c, &group);
    _Pragma("unroll 1") for (int k = 4; k < (int)rank; k++) {
        corner = placed(corner, ADDRESS(const Dim, more)[k - 4], &group);
    }
    EACH(j) {
        Element e = moved(corner, u, (((I64)group * UNROLL + j) << (int)u.bits) + lane(u));
        x_at[j] = e.x, y_at[j] = e.y, w_at[j] = e.w;
        wanted[j] = e.wanted, stored[j] = e.wanted && e.stored;
    }
#endif

    const int op = (int)operation;
    bool is_real = x_form == FORM_REAL;
    PAIR v[UNROLL], x[UNROLL], w[UNROLL];
    if (op == OP_MULTIPLY || op == OP_MULTIPLY_CONJUGATE) {
#if DENSE
        w_at[0] = first < w_period ? first : first % w_period;
        EACH(j) if (j > 0) {
            w_at[j] = w_at[j - 1] + w_step;
            if (w_at[j] >= w_period) w_at[j] -= w_period;
        }
#endif
        _Pragma("unroll 1") for (I64 term = 0; term < terms; term++) {
            load(x, (int)x_form, ADDRESS(REAL, x_re), ADDRESS(REAL, x_im), x_at, stored);
            load(w, w_form == FORM_REAL ? FORM_REAL : FORM_INTERLEAVED, ADDRESS(REAL, w_re), 0, w_at,
                 wanted);
            EACH(j) {
                if (op == OP_MULTIPLY_CONJUGATE) w[j].y = -w[j].y;
                PAIR product = times(x[j], is_real, w[j], w_form == FORM_REAL);
                v[j] = term == 0 ? product : pair(v[j].x + product.x, v[j].y + product.y);
                x_at[j] += x_term, w_at[j] += w_term;
            }
        }
        is_real = is_real && w_form == FORM_REAL;
    } else {
        load(v, (int)x_form, ADDRESS(REAL, x_re), ADDRESS(REAL, x_im), x_at, stored);
    }

    if (op == OP_CONJUGATE) {
        EACH(j) v[j].y = -v[j].y;
    } else if (op == OP_MAGNITUDE) {
        EACH(j) v[j].x = HYPOT(v[j].x, v[j].y);
    } else if (op == OP_POWER) {
        EACH(j) v[j].x = v[j].x * v[j].x + v[j].y * v[j].y;
    } else if (op == OP_SIGN) {
        EACH(j) {
            REAL size = HYPOT(v[j].x, v[j].y);
            if (size != 0) v[j] = pair(v[j].x / size, is_real ? 0 : v[j].y / size);
        }
    }
    is_real = is_real || op == OP_MAGNITUDE || op == OP_POWER;
    if (op == OP_FILL) {
        EACH(j) v[j] = pair(alpha_re, alpha_im);
    } else if (op != OP_COPY) {
        EACH(j) v[j] = times(v[j], is_real, pair(alpha_re, alpha_im), alpha_im == 0);
    }

    if (accumulate) {
        load(x, (int)y_form, ADDRESS(REAL, y_re), ADDRESS(REAL, y_im), y_at, wanted);
        EACH(j) v[j] = pair(x[j].x + v[j].x, x[j].y + v[j].y);
    }
    store(v, (int)y_form, ADDRESS(REAL, y_re), ADDRESS(REAL, y_im), y_at, wanted);
}
