/**
 * An ND4J backend that sends reductions to Tadpole and everything else to ND4J's own CPU backend. Being on the
 * classpath turns it on; a program needs none of these classes, except to read the {@link org.tadpole.nd4j.Counters}.
 */
package org.tadpole.nd4j;
