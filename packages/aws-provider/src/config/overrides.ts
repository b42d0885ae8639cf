import { suggestion } from './nearest.js';
import { anyText, SectionReader, type ValueType } from './section-reader.js';
import { type ConfigFile, errorAt, type Section } from './statements.js';

/** The names that select each service. The first that has an override wins. */
const SERVICE_NAMES = {
  ec2: ['EC2'],
  elb: ['Elastic Load Balancing', 'elasticloadbalancing'],
  elbv2: ['Elastic Load Balancing v2', 'elasticloadbalancing', 'Elastic Load Balancing'],
  kms: ['KMS'],
  sts: ['STS'],
  metadata: ['ec2imds', 'ec2metadata'],
} as const;

export type AwsService = keyof typeof SERVICE_NAMES;

export interface ServiceOverride {
  /** In lower case. */
  readonly service: string;
  readonly region: string;
  readonly url: string;
  readonly signingRegion: string;
  readonly signingName?: string;
}

const httpUrl: ValueType<string> = {
  expected: 'an http or https URL',
  parse(text) {
    const url = text.includes('://') ? text : `https://${text}`;
    return /^https?:/i.test(url) && URL.canParse(url) ? url : undefined;
  },
};

/** The metadata service has one address, whatever the region. */
export function overrideFor(
  overrides: readonly ServiceOverride[],
  service: AwsService,
  region?: string,
): ServiceOverride | undefined {
  const inRegion = overrides.filter((found) => service === 'metadata' || found.region === region);
  return SERVICE_NAMES[service]
    .map((name) => inRegion.find((found) => found.service === name.toLowerCase()))
    .find((found) => found !== undefined);
}

export function readOverrides(
  file: ConfigFile,
  sections: readonly Section[],
): { overrides: ServiceOverride[]; warnings: string[] } {
  const overrides: ServiceOverride[] = [];
  const warnings: string[] = [];
  const names = Object.values(SERVICE_NAMES).flat();

  for (const subsection of new Set(sections.map((section) => section.subsection))) {
    const parts = sections.filter((section) => section.subsection === subsection);
    const line = parts[0]?.line ?? 1;
    const keys = new SectionReader(
      file,
      parts.flatMap((part) => part.assignments),
    );
    const required = (key: string, type = anyText): string => {
      const value = keys.value(key, type)?.trim();
      if (!value) throw errorAt(file, line, `this ServiceOverride needs a ${key}`);
      return value;
    };
    const name = required('Service');
    const override = {
      service: name.toLowerCase(),
      region: required('Region').toLowerCase(),
      url: required('URL', httpUrl),
      signingRegion: required('SigningRegion'),
      signingName: keys.value('SigningName', anyText),
    };
    keys.value('SigningMethod', anyText);

    const { service, region } = override;
    if (overrides.some((other) => other.service === service && other.region === region)) {
      throw errorAt(file, line, `${name} in ${region} is overridden twice; remove one`);
    }
    if (!names.some((known) => known.toLowerCase() === service)) {
      const ignored = `service ${JSON.stringify(name)} is never called, so its override is ignored`;
      warnings.push(`${file.path}:${line}: ${ignored}${suggestion(name, names)}`);
    }
    overrides.push(override);
    for (const warning of keys.unknownKeys()) warnings.push(warning);
  }
  return { overrides, warnings };
}
