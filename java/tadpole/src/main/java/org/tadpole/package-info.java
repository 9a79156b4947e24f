/**
 * Tensor reductions on the host and on the GPU. A {@link org.tadpole.Tensor} is a view of memory that the caller owns,
 * and a {@link org.tadpole.Reduction} says what to compute from it. Any thread may call at any time.
 */
package org.tadpole;
