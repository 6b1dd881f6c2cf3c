/* Student's t, and the interval of a mean. `report` and `compare` call these too, through a shared
 * library that has only student.c: scripts/report/estimates.py repeats the declarations. */
#ifndef CLI_STUDENT_H
#define CLI_STUDENT_H

#include <stddef.h>

struct student_mean {
    double value;
    double error;   /* the standard error */
    double freedom; /* 0 for one sample, which gives no interval */
};

/* P(T > t). The degrees of freedom are at least 1, and need not be whole. */
double student_tail(double t, double freedom);
/* The t that leaves `tail` above it. */
double student_quantile(double tail, double freedom);

/* Of at least one sample. */
struct student_mean student_mean_of(const double *samples, size_t count);
/* How far above its estimate the true mean lies with a chance of `tail`. */
double student_bound(struct student_mean mean, double tail);
/* Half the width of the 95% interval. */
double student_margin(struct student_mean mean);

#endif
